"""Excel workbooks. The rows are first checked and divided into sheets on disk, as the library needs their number."""

import logging
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types
from rustpy_xlsxwriter import Format, write_worksheets

from skilltide.exporting.columns import flattened, outside
from skilltide_core.errors import SkilltideError

log = logging.getLogger("skilltide")

#: Excel's limits: rows below a header, columns, and UTF-16 units in a cell.
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_575, 16_384, 32_767
#: A sheet's XML must stay under 4 GiB, and has about this much markup for each value.
SHEET_BYTES, _MARKUP_BYTES = 3_800_000_000, 50

_OTHER_FORMATS = "Choose fewer columns with --columns, or export to .csv, .dta or .parquet."
#: Excel miscounts days before March 1900, and stops at 9999.
_FIRST_TIME, _LAST_TIME = datetime(1900, 3, 1), datetime(9999, 12, 31, 23, 59, 59)
_FORMATS = {pa.date32(): "yyyy-mm-dd", pa.timestamp("us"): "yyyy-mm-dd hh:mm:ss"}
#: The library writes a control character as `_x000B_`, whose first sign would complete a `_x0041` before it.
_MISREAD = r"_x[0-9A-Fa-f]{4}[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]"


def write_xlsx(rows: pa.RecordBatchReader, path: Path) -> int:
    """Rows that one sheet cannot hold go on to the next, below the same header."""
    rows, written, sheets = flattened(rows), 0, {}
    if len(rows.schema) > SHEET_COLUMNS:
        raise SkilltideError(f"A sheet holds {SHEET_COLUMNS:,} columns, not {len(rows.schema):,}.", _OTHER_FORMATS)
    for number, batches in groupby(_by_sheet(rows), itemgetter(0)):
        with pa.ipc.new_stream(spool := path.with_suffix(f".{number}"), rows.schema) as sheet:
            for _, batch in batches:
                _require_writable(batch, written)
                sheet.write(batch)
                written += len(batch)
        sheets[f"Sheet{number}"] = _records(spool)
    _write(sheets or {"Sheet1": rows.schema.empty_table()}, rows.schema, path)
    if len(sheets) > 1:
        log.warning("One sheet cannot hold these rows, so they are spread over %d.", len(sheets))
    return written


def _write(sheets: Mapping[str, Any], schema: pa.Schema, path: Path) -> None:
    formats = {field.name: Format().set_num_format(_FORMATS[field.type]) for field in schema if field.type in _FORMATS}
    try:
        write_worksheets(
            list(sheets.items()),
            path,
            bold_headers=True,
            freeze_panes={"general": {"row": 1}},
            column_width={"general": 19},
            column_formats={"general": formats},
        )
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A full disk makes the library panic, and that is no `Exception`.
        raise OSError(str(error)) from error


def first_too_long(values: pa.Array) -> int | None:
    """The index of the first text that no cell can hold."""
    if not types.is_string(values.type):
        return None
    suspects = pc.indices_nonzero(pc.greater(pc.binary_length(values), CELL_LENGTH)).to_pylist()
    return next((at for at in suspects if len(values[at].as_py().encode("utf-16-le")) > 2 * CELL_LENGTH), None)


def _require_writable(batch: pa.RecordBatch, before: int) -> None:
    for name, values in zip(batch.schema.names, batch.columns, strict=True):
        if (index := first_too_long(values)) is not None:
            cause = f"{name} in row {before + index + 1:,} is longer than the {CELL_LENGTH:,} characters of a cell."
            raise SkilltideError(cause, _OTHER_FORMATS)
        if types.is_string(values.type) and (odd := pc.indices_nonzero(pc.match_substring_regex(values, _MISREAD))):
            cause = f"{name} in row {before + odd[0].as_py() + 1:,} has a control character that Excel would misread."
            raise SkilltideError(cause, _OTHER_FORMATS)


def _by_sheet(rows: pa.RecordBatchReader) -> Iterator[tuple[int, pa.RecordBatch]]:
    sheet, length, size = 1, 0, 0
    for batch in rows:
        while len(batch):
            weight = batch.nbytes + _MARKUP_BYTES * sum(len(values) - values.null_count for values in batch.columns)
            if length == SHEET_ROWS or (length and size + weight > SHEET_BYTES):
                sheet, length, size = sheet + 1, 0, 0
            yield sheet, (part := batch[: SHEET_ROWS - length])
            batch, length, size = batch[len(part) :], length + len(part), size + weight


def _records(spool: Path) -> Iterator[dict[str, Any]]:
    with pa.OSFile(str(spool)) as file:
        for batch in pa.ipc.open_stream(file):
            names = batch.schema.names
            yield from (dict(zip(names, row, strict=True)) for row in zip(*map(_cells, batch.columns), strict=True))
    spool.unlink()


def _cells(values: pa.Array) -> list[Any]:
    """A number or date that Excel would change becomes text."""
    if types.is_temporal(values.type):
        first, last = (pa.scalar(time).cast(values.type) for time in (_FIRST_TIME, _LAST_TIME))
        unfit = pc.or_(pc.less(values, first), pc.greater(values, last))
    elif types.is_integer(values.type):
        unfit = outside(values, 10**15)
    elif types.is_floating(values.type):
        unfit = pc.is_inf(values)
    else:
        return values.to_pylist()
    cells = pc.if_else(unfit, None, values).to_pylist()
    for at, text in zip(pc.indices_nonzero(unfit).to_pylist(), values.filter(unfit).cast(pa.string()), strict=True):
        cells[at] = text.as_py()
    return cells
