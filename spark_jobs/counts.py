"""Build the counts, their sums and the long tail, with one task's work for each partition.

No row of counts spans two partitions, so nothing is shuffled. A task sums its files with DuckDB, which is several times
as quick as Spark's own aggregation of so many small groups.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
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
    SKILL_SUMS,
    STRATA,
    YEARLY_SUMS,
    Table,
    year_of,
)
from spark_jobs.files import Outlet, chunks, count, sorted_by
from spark_jobs.job import Job
from spark_jobs.merge import UNDATED

_ALL = "all"
_LEVELS = {"city_industry": ("city", "industry"), "city": ("city",), "industry": ("industry",), _ALL: ()}
_CELL = ", ".join(CELL)
_BATCH_ROWS = 1 << 16
#: Cities are summed in ranges of about this many rows of counts. Each range reads every file, so there are few.
_ROWS_PER_RANGE, _MOST_RANGES = 4_000_000, 16


def _sums(*by: str, month: str = "month") -> str:
    others = ", ".join(name if name in (*by, *STRATA) else f"NULL::VARCHAR AS {name}" for name in CELL[1:])
    return f"""SELECT {month} AS month, {others}, skill, type, sum(postings)::BIGINT AS postings
               FROM skill_counts GROUP BY ALL"""


_QUERIES = {
    POSTING_SKILLS: "FROM mentions",
    POSTING_COUNTS: f"SELECT {_CELL}, count(*) postings, count(text_id) postings_with_text FROM originals GROUP BY ALL",
    SKILL_COUNTS: f"""SELECT {_CELL}, skill, type, count(*) postings
                      FROM posting_skills JOIN originals USING (posting_id) GROUP BY ALL""",
    SKILL_SUMS: _sums(),
}


class Partition(NamedTuple):
    part: str
    postings: list[DataFile]
    #: Its files of `posting_skills` that still hold for the postings which are not `named`.
    skills: list[DataFile]
    #: Scratch files of `posting_id, skills`.
    named: list[DataFile]


class Summary(NamedTuple):
    """A task's share of a year's sums, or of the long tail of all time."""

    period: str
    counts: Mapping[Table, list[DataFile]]
    levels: tuple[str, ...]
    #: It takes this one of so many ranges of cities.
    share: int = 0
    shares: int = 1


def recount(job: Job, partitions: Sequence[Partition]) -> None:
    """Rebuild these partitions of each table, the sums of their years, and the long tail of all time."""
    frames, parts = job.frames, [partition.part for partition in partitions]
    outlets = {table: frames.outlet(table) for table in (*_QUERIES, LONG_TAIL)}

    def commit(table: Table, written: Iterable[DataFile], replaced: Collection[str]) -> None:
        own = (file for file in written if outlets[table].folder in file.path.parents)
        job.commit(table, own, remove=job.files(table, replaced))

    largest_first = sorted(partitions, key=lambda partition: -count(partition.postings))
    tasks = frames.tasks(sum(count(partition.postings) for partition in partitions))
    written = frames.each(largest_first, partial(_count, outlets=outlets), tasks)
    for table in (POSTING_SKILLS, POSTING_COUNTS, SKILL_COUNTS):
        commit(table, written, parts)

    years = sorted(set(map(year_of, parts)))
    summaries = [summary for period in (_ALL, *years) for summary in _summaries(job, period)]
    written += frames.each(summaries, partial(_summarise, outlets=outlets), frames.tasks(count(job.files(POSTINGS))))
    commit(SKILL_SUMS, written, [*parts, *(f"{level}-{year}" for level in YEARLY_SUMS for year in years)])
    commit(LONG_TAIL, written, [*parts, _ALL])


def _summaries(job: Job, period: str) -> list[Summary]:
    counts = {
        table: [file for file in job.files(table) if period in (_ALL, year_of(file.part))]
        for table in (POSTING_COUNTS, SKILL_COUNTS)
    }
    ranges = min(1 + count(counts[SKILL_COUNTS]) // _ROWS_PER_RANGE, _MOST_RANGES)
    by_city = (Summary(period, counts, ("city_industry", "city"), share, ranges) for share in range(ranges))
    return [Summary(period, counts, ("industry", _ALL)), *by_city]


def _database() -> DuckDBPyConnection:
    return database(threads=1, memory_limit="1GB")


def _count(partition: Partition, outlets: Mapping[Table, Outlet]) -> Iterator[DataFile]:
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
            order = "skill" if table in (SKILL_COUNTS, SKILL_SUMS) else None
            yield from _build(tables, table, query, outlets[table], partition.part, order)
        if not partition.part.startswith(UNDATED):
            yield from outlets[LONG_TAIL].write(_long_tail(tables, partition.part, _LEVELS), partition.part)


def _summarise(task: Summary, outlets: Mapping[Table, Outlet]) -> Iterator[DataFile]:
    with _database() as tables:
        for table, files in task.counts.items():
            add_view(tables, f"all_{table.name}", table, files)
        tables.execute(f"""
            CREATE TABLE cities AS SELECT city FROM all_posting_counts GROUP BY city
            QUALIFY (sum(sum(postings)) OVER (ORDER BY city) - 1) * {task.shares} // sum(sum(postings)) OVER ()
                    = {task.share}""")
        among = "SEMI JOIN cities ON counted.city IS NOT DISTINCT FROM cities.city" if task.shares > 1 else ""
        for table in task.counts:
            tables.execute(f"CREATE VIEW {table.name} AS FROM all_{table.name} counted {among}")
        if task.period == _ALL:
            yield from outlets[LONG_TAIL].write(_long_tail(tables, _ALL, task.levels), _ALL)
            return
        january = "NULL::VARCHAR" if task.period == UNDATED else f"'{task.period}-01'"
        for level in YEARLY_SUMS.keys() & task.levels:
            query, order = _sums(*YEARLY_SUMS[level], month=january), (*YEARLY_SUMS[level], "skill")[0]
            yield from _build(tables, SKILL_SUMS, query, outlets[SKILL_SUMS], f"{level}-{task.period}", order)


def _build(
    tables: DuckDBPyConnection, table: Table, query: str, outlet: Outlet, part: str, order: str | None
) -> Iterator[DataFile]:
    """Write a query's rows, and leave them in the database under the table's name.

    Their order lets a question about one skill, city or industry pass over most groups of rows.
    """
    tables.execute(f"CREATE OR REPLACE TABLE {table.name} AS {query}")
    for rows in chunks(tables.table(table.name).to_arrow_reader(_BATCH_ROWS)):
        yield from outlet.write(sorted_by(rows, order) if order else rows, part)


def _long_tail(tables: DuckDBPyConnection, period: str, levels: Iterable[str]) -> pa.Table:
    totals = "(SELECT *, postings_with_text AS total_postings FROM posting_counts)"
    rows = [
        group | {"level": level, "period": period}
        for level in levels
        for group in tails(lambda query: tables.execute(query).fetchall(), totals, "skill_counts", _LEVELS[level])
    ]
    return pa.Table.from_pylist(rows, LONG_TAIL.schema)
