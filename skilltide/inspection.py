"""How a file will be read, without Spark."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from skilltide_core.postings.fields.text import clean_text
from skilltide_core.postings.files import open_files, read_options
from skilltide_core.postings.files.formats import Found
from skilltide_core.postings.files.inputs import FileInput, from_each
from skilltide_core.postings.normalise import NEEDS_CRAWL_DATE
from skilltide_core.postings.record import OBSERVED, READ, REJECTED, ReadOptions

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("skilltide")

POSTING_COLUMNS = [column.name for column in OBSERVED]
REJECT_COLUMNS = [column.name for column in REJECTED]
#: A table as its column names and its rows.
Report = tuple[list[str], list[tuple[Any, ...]]]

#: The columns that hold each field's value, where they are not named after it.
_VALUES = {
    "city": ("cities", "province"),
    "salary": ("salary_min", "salary_max"),
    "experience": ("experience_years",),
}
_FIELDS = (
    *("title", "description", "company", "source", "url", "city", "industry", "category", "job_type", "posted_on"),
    *("crawled_at", "salary", "education", "experience", "headcount", "benefits", "stock_code"),
)
_COMMONEST = 5
#: A field that has more values than this which are not understood keeps count of only the commoner half.
_MOST_VALUES = 20_000
_PROGRESS_ROWS = 100_000


@dataclass(frozen=True)
class Inspection:
    """What `inspect` found."""

    #: `file`, `column`, `read_as`: a field, `extra`, `dropped (contact)` or `dropped`.
    columns: "pd.DataFrame"
    #: `field`, `stated`, `understood`, `share`. A value such as 面议 states nothing.
    fields: "pd.DataFrame"
    #: `field`, `value`, `rows`: the commonest values of each field that no parser could read.
    not_understood: "pd.DataFrame"
    #: `file`, `row`, `reason`, `content`.
    rejects: "pd.DataFrame"
    #: One row for each input row that is a posting.
    postings: "pd.DataFrame"


def inspect(
    file: str | Path,
    *,
    crawled_on: str | date | None = None,
    map: Sequence[str] | Mapping[str, str] | None = None,
    source: str | None = None,
    encoding: str | None = None,
    rows: int | None = None,
) -> Inspection:
    """Reads a file or folder as a run would, or only its first `rows` rows, and writes nothing."""
    import pandas as pd

    inspector = Inspector(Path(file), read_options(crawled_on, map, source, encoding), rows)
    read = pa.Table.from_batches(inspector.batches(), READ)
    rejected = read["reason"].is_valid()
    columns, fields, values = (
        pd.DataFrame(found, columns=names)
        for names, found in (inspector.columns(), inspector.fields(), inspector.values())
    )
    rejects = read.filter(rejected).select(REJECT_COLUMNS)
    postings = read.filter(read["reason"].is_null()).select(POSTING_COLUMNS)
    return Inspection(columns, fields, values, rejects.to_pandas(), postings.to_pandas())


class Inspector:
    """Streams a file and keeps only counts, so that a file of any size can be inspected."""

    def __init__(self, path: Path, options: ReadOptions, rows: int | None = None) -> None:
        self._inputs, self._limit = open_files([path], options), rows
        self._columns: dict[tuple[str, str, str], None] = {}
        self._understood: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        self._values: dict[str, Counter[str]] = {field: Counter() for field in _FIELDS}
        self.read = self.rejected = 0

    def batches(self) -> Iterator[pa.RecordBatch]:
        """Every row, with the schema `READ`. The reports are complete once it is used up."""
        for batch in from_each(self._inputs, self._batches_of):
            batch = batch if self._limit is None else batch.slice(0, self._limit - self.read)
            self._count(batch)
            if self.read % _PROGRESS_ROWS < len(batch):
                log.info("Read %s rows. With --rows N, only the first N are read.", f"{self.read:,}")
            yield batch
            if self.read == self._limit:
                break
        if undated := self._failed[NEEDS_CRAWL_DATE]:
            log.warning(
                "%s postings have a date such as 3天前 or 11-08, and stay undated. "
                "Give the day of the crawl with --crawled-on.",
                f"{undated:,}",
            )

    def columns(self) -> Report:
        return ["file", "column", "read_as"], list(self._columns)

    def fields(self) -> Report:
        counts = ((field, self._understood[field] + self._failed[field], self._understood[field]) for field in _FIELDS)
        rows = [(field, stated, good, good / stated if stated else None) for field, stated, good in counts]
        return ["field", "stated", "understood", "share"], rows

    def values(self) -> Report:
        rows = [(field, *common) for field, values in self._values.items() for common in values.most_common(_COMMONEST)]
        return ["field", "value", "rows"], rows

    def _batches_of(self, file: FileInput) -> Iterator[pa.RecordBatch]:
        for found in file.tables():
            self._note_columns(found)
            yield from file.whole(found).read()

    def _note_columns(self, found: Found) -> None:
        for layout in found.layouts():
            for index, name in enumerate(layout.names):
                fields = ", ".join(field for field, indexes in layout.fields.items() if index in indexes)
                other = (
                    "extra" if index in layout.kept else "dropped (contact)" if index in layout.contacts else "dropped"
                )
                self._columns[found.table.name, clean_text(name) or "", fields or other] = None

    def _count(self, batch: pa.RecordBatch) -> None:
        self.read += len(batch)
        self.rejected += len(batch) - batch["reason"].null_count
        for field in _FIELDS:
            filled = reduce(pc.or_, (batch[name].is_valid() for name in _VALUES.get(field, [field])))
            self._understood[field] += filled.true_count
        for failed, extra in zip(batch["not_understood"].to_pylist(), batch["extra"].to_pylist(), strict=True):
            if failed:
                self._failed.update(failed)
                typed = orjson.loads(extra)
                for field in self._values.keys() & failed:
                    self._values[field][typed.get(field, "")[:100]] += 1
        for field, values in self._values.items():
            if len(values) > _MOST_VALUES:
                self._values[field] = Counter(dict(values.most_common(_MOST_VALUES // 2)))
