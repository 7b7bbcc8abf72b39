"""Build the counts and the long tail, with one task's work for each partition.

No row of counts spans two partitions, so nothing is shuffled. A task sums its files with DuckDB, which is several times
as quick as Spark's own aggregation of so many small groups.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.long_tail import tails
from skilltide_core.warehouse.reading import add_view, database, scan
from skilltide_core.warehouse.tables import (
    CELL,
    LONG_TAIL,
    POSTING_COUNTS,
    POSTING_SKILLS,
    POSTINGS,
    SKILL_COUNTS,
    Table,
)
from spark_jobs.files import Outlet, chunks, count
from spark_jobs.job import Job
from spark_jobs.merge import UNDATED

_ALL = "all"
_LEVELS = {"city_industry": ("city", "industry"), "city": ("city",), "industry": ("industry",), _ALL: ()}
_CELL = ", ".join(CELL)
_QUERIES = {
    POSTING_SKILLS: "FROM mentions",
    POSTING_COUNTS: f"SELECT {_CELL}, count(*) postings, count(text_id) postings_with_text FROM originals GROUP BY ALL",
    SKILL_COUNTS: f"""SELECT {_CELL}, skill, type, count(*) postings
                      FROM posting_skills JOIN originals USING (posting_id) GROUP BY ALL ORDER BY skill""",
}
_BATCH_ROWS = 1 << 16


class Partition(NamedTuple):
    part: str
    postings: list[DataFile]
    #: Its files of `posting_skills` that still hold for the postings which are not `named`.
    skills: list[DataFile]
    #: Scratch files of `posting_id, skills`.
    named: list[DataFile]


def recount(job: Job, partitions: Sequence[Partition]) -> None:
    """Rebuild these partitions of each table, and the long tail of all time."""
    frames, parts = job.frames, [partition.part for partition in partitions]
    outlets = {table.name: frames.outlet(table) for table in (*_QUERIES, LONG_TAIL)}
    largest_first = sorted(partitions, key=lambda partition: -count(partition.postings))
    tasks = frames.tasks(sum(count(partition.postings) for partition in partitions))
    written = frames.each(largest_first, partial(_count, outlets=outlets), tasks)
    built = {name: [file for file in written if outlet.folder in file.path.parents] for name, outlet in outlets.items()}
    for table in _QUERIES:
        job.commit(table, built[table.name], remove=job.files(table, parts))

    counts = {table: list(job.files(table)) for table in (POSTING_COUNTS, SKILL_COUNTS)}
    all_time = partial(_all_time, counts=counts, outlet=outlets[LONG_TAIL.name])
    levels = frames.each(list(_LEVELS), all_time, frames.tasks(count(job.files(POSTINGS))))
    job.commit(LONG_TAIL, [*built[LONG_TAIL.name], *levels], remove=job.files(LONG_TAIL, [_ALL, *parts]))


def _database() -> DuckDBPyConnection:
    return database(threads=1, memory_limit="1GB")


def _count(partition: Partition, outlets: Mapping[str, Outlet]) -> Iterator[DataFile]:
    if not partition.postings:
        return
    with _database() as tables:
        originals = scan(tables, partition.postings).filter("duplicate_of IS NULL")
        originals.select("posting_id", "text_id", *CELL).create("originals")
        add_view(tables, "earlier", POSTING_SKILLS, partition.skills)
        mentions = "FROM earlier SEMI JOIN (FROM originals WHERE text_id IS NOT NULL) USING (posting_id)"
        if partition.named:
            scan(tables, partition.named).create_view("named")
            mentions += " ANTI JOIN named USING (posting_id)"
            mentions += " UNION ALL SELECT posting_id, unnest(skills, recursive := true) FROM named"
        tables.execute(f"CREATE VIEW mentions AS {mentions}")
        for table, query in _QUERIES.items():
            tables.execute(f"CREATE TABLE {table.name} AS {query}")
            for rows in chunks(tables.table(table.name).to_arrow_reader(_BATCH_ROWS)):
                yield from outlets[table.name].write(rows, partition.part)
        if not partition.part.startswith(UNDATED):
            yield from outlets[LONG_TAIL.name].write(_long_tail(tables, partition.part, _LEVELS), partition.part)


def _all_time(level: str, counts: Mapping[Table, list[DataFile]], outlet: Outlet) -> list[DataFile]:
    with _database() as tables:
        for table, files in counts.items():
            add_view(tables, table.name, table, files)
        return outlet.write(_long_tail(tables, _ALL, [level]), _ALL)


def _long_tail(tables: DuckDBPyConnection, period: str, levels: Iterable[str]) -> pa.Table:
    totals = "(SELECT *, postings_with_text AS total_postings FROM posting_counts)"
    rows = [
        group | {"level": level, "period": period}
        for level in levels
        for group in tails(lambda query: tables.execute(query).fetchall(), totals, "skill_counts", _LEVELS[level])
    ]
    return pa.Table.from_pylist(rows, LONG_TAIL.schema)
