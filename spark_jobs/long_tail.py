"""Build `long_tail` from the counts, with one task's work for each period and level.

All time is recomputed on every run. A task sums the count files with DuckDB, which is several times as quick as
Spark's own aggregation of so many small groups.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import functions as F

from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.long_tail import tails
from skilltide_core.warehouse.reading import add_view, database
from skilltide_core.warehouse.tables import LONG_TAIL, PART, POSTING_COUNTS, SKILL_COUNTS
from spark_jobs.frames import spark_schema
from spark_jobs.job import Job
from spark_jobs.merge import UNDATED

_ALL = "all"
_LEVELS = {_ALL: (), "city": ("city",), "industry": ("industry",), "city_industry": ("city", "industry")}


class Slice(NamedTuple):
    period: str
    level: str
    posting_counts: list[DataFile]
    skill_counts: list[DataFile]

    def read(self) -> Iterator[pa.RecordBatch]:
        with database(threads=1, memory_limit="1GB") as tables:
            add_view(tables, "posting_counts", POSTING_COUNTS, self.posting_counts)
            add_view(tables, "skill_counts", SKILL_COUNTS, self.skill_counts)
            totals = "(SELECT *, postings_with_text AS total_postings FROM posting_counts)"
            groups = tails(lambda query: tables.sql(query).fetchall(), totals, "skill_counts", _LEVELS[self.level])
        rows = [group | {"level": self.level, "period": self.period} for group in groups]
        yield pa.RecordBatch.from_pylist(rows, LONG_TAIL.schema)


def update_long_tail(job: Job, parts: Collection[str]) -> None:
    """Rebuild the months of these partitions, and all time."""
    periods = [_ALL, *sorted(part for part in parts if not part.startswith(UNDATED))]
    counts = job.files(POSTING_COUNTS), job.files(SKILL_COUNTS)
    slices = [
        Slice(period, level, *([file for file in files if period in (_ALL, file.part)] for files in counts))
        for level in _LEVELS
        for period in periods
    ]
    rows = job.frames.from_workers(slices, Slice.read, spark_schema(*LONG_TAIL.schema), tasks_per_core=1)
    rows = rows.withColumn(PART, F.col("period")).repartition(PART)
    job.commit(LONG_TAIL, job.frames.write(LONG_TAIL, rows), remove=job.files(LONG_TAIL, periods))
