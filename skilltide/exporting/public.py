"""`skilltide.export`."""

import logging
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from skilltide.analyses.filters import Names, listed, unknown_name
from skilltide.exporting.columns import tidied
from skilltide.exporting.contents import opened
from skilltide.exporting.csv_file import write_csv
from skilltide.exporting.replacing import replacing
from skilltide.exporting.stata_file import write_dta
from skilltide.exporting.xlsx_file import write_xlsx
from skilltide_core.errors import SkilltideError

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger("skilltide")

_GROUP_BYTES = 32 << 20


def export(what: "str | DataFrame", output: str | PathLike[str], *, columns: Names = None, **options: Any) -> int:
    """Write a table, `postings`, a `panel`, an analysis, a SQL query or a DataFrame, and return the number of rows.

    The format goes by the ending of `output`: .csv, .xlsx, .dta or .parquet. `options` are the filters, with `skill`,
    `groups` and `reposts` for postings; `by`, `period`, `skill`, `groups` and `limit` for a panel; or those of
    the analysis.
    """
    output, columns = Path(output), listed(columns)
    if not (write := _WRITERS.get(output.suffix.lower())):
        raise SkilltideError(f"Cannot tell a format from the name {output}.", f"End it in {', '.join(_WRITERS)}.")
    with replacing(output) as draft, opened(what, options, columns) as rows:
        written = write(_only(tidied(rows), columns), draft)
    log.info("Wrote %s rows to %s", f"{written:,}", output)
    return written


def _only(rows: pa.RecordBatchReader, columns: list[str]) -> pa.RecordBatchReader:
    if not rows.schema.names:
        raise SkilltideError("There are no columns to export.")
    for name in columns:
        if name not in rows.schema.names:
            raise unknown_name("column", name, rows.schema.names)
    names = list(dict.fromkeys(columns or rows.schema.names))
    schema = pa.schema(map(rows.schema.field, names))
    return pa.RecordBatchReader.from_batches(schema, (batch.select(names) for batch in rows))


def _write_parquet(rows: pa.RecordBatchReader, path: Path) -> int:
    written = 0
    try:
        with ParquetWriter(path, rows.schema, compression="zstd") as writer:
            for group in _row_groups(rows):
                writer.write_table(group, len(group))
                written += len(group)
    except pa.ArrowNotImplementedError as error:
        raise SkilltideError(f"Parquet cannot hold one of these columns: {error}", "Cast it to text.") from error
    return written


def _row_groups(rows: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """Batches of narrow rows are too small to compress well, and each would add to the file's footer."""
    held, size = [], 0
    for batch in filter(len, rows):
        held.append(batch)
        if (size := size + batch.nbytes) >= _GROUP_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


_WRITERS: dict[str, Callable[[pa.RecordBatchReader, Path], int]] = {
    ".csv": write_csv,
    ".xlsx": write_xlsx,
    ".dta": write_dta,
    ".parquet": _write_parquet,
}
