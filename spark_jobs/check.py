"""Check a run's tables before they are published. DuckDB recounts what Spark built, so this step needs no Java."""

import logging
from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

from duckdb import DuckDBPyConnection

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.reading import add_view, connect, scan
from skilltide_core.warehouse.runs import Run, Status
from skilltide_core.warehouse.tables import (
    LONG_TAIL,
    OBSERVATIONS,
    POSTING_COUNTS,
    POSTING_SKILLS,
    POSTINGS,
    SKILL_COUNTS,
    SKILL_SUMS,
    YEARLY_SUMS,
    year_of,
)
from spark_jobs.job import Job

log = logging.getLogger("skilltide")

_BUILT = (POSTINGS, POSTING_SKILLS, POSTING_COUNTS, SKILL_COUNTS, LONG_TAIL)
_MOST_WITHOUT_SKILL = 0.3
_MOST_NOT_UNDERSTOOD = 0.2
_MOST_REJECTED = 0.05
#: A source's volume is compared with its median over this many earlier loads of its kind, once there are three.
_RECENT_LOADS = 7
_VOLUME_FACTOR = 4
_LEAST_USUAL_VOLUME = 10


def check(job: Job) -> None:
    run = job.run
    with connect(job.warehouse, run, (OBSERVATIONS, *_BUILT)) as tables:
        tables.execute("SET memory_limit = '1GB'")
        # What is in an unchanged partition was checked when it was written.
        parts = {file.part for table in _BUILT for file in job.changed(table)}
        for table in _BUILT:
            add_view(tables, f"changed_{table.name}", table, job.files(table, parts), working_columns=True)
        sums = {level: frozenset(f for f in job.files(SKILL_SUMS) if year_of(f.part) == level) for level in YEARLY_SUMS}
        sums["month"] = job.files(SKILL_SUMS).difference(*sums.values())
        for level, files in sums.items():
            add_view(tables, f"sums_by_{level}", SKILL_SUMS, files)
        run.postings, run.reposts = _one(tables, "SELECT count(*), count(duplicate_of) FROM postings")
        run.reposted = max(run.reposts - job.base.reposts, 0)
        faults = {
            "row accounting": _accounting(tables, run),
            "unique keys": _repeated_keys(tables, job),
            "totals agree": _disagreements(tables, sums),
        }
        doubts = {
            "volume": _odd_volumes(run, job.warehouse.runs()),
            "postings with no skill": _without_skills(tables),
            "fields not understood": _not_understood(run),
        }
        bad = dict.fromkeys(faults, "fail") | dict.fromkeys(doubts, "fail" if job.settings.strict else "warn")
        details = {name: "; ".join(findings) for name, findings in (faults | doubts).items()}
    run.checks = [
        {"name": n, "result": bad[n] if detail else "pass", "detail": detail} for n, detail in details.items()
    ]
    failures = [f"{c['name']}: {c['detail']}" for c in run.checks if c["result"] == "fail"]
    for result in run.checks:
        if result["result"] == "warn":
            log.warning("warning: %s", result["detail"])
    if failures:
        raise SkilltideError("A check failed, so the run is not published and readers see the one before.", *failures)


def _one(tables: DuckDBPyConnection, query: str) -> tuple[Any, ...]:
    return tables.execute(query).fetchall()[0]


def _accounting(tables: DuckDBPyConnection, run: Run) -> Iterator[str]:
    if run.rows_read != (placed := run.new + run.updated + run.already_known + run.rejected):
        yield f"{run.rows_read} rows were read, but {placed} are accounted for"
    if run.postings != (observed := _one(tables, "SELECT count(DISTINCT posting_id) FROM observations")[0]):
        yield f"{observed} postings were observed, but the table has {run.postings}"


def _repeated_keys(tables: DuckDBPyConnection, job: Job) -> Iterator[str]:
    for table in _BUILT:
        # A posting could be in two partitions. Any other row has the partition of its postings.
        parts, key = sorted({file.part for file in job.added(table)}), ", ".join(table.key)
        repeated = 0
        for together in [parts] if parts and table is POSTINGS else [[part] for part in parts]:
            rows = scan(tables, job.files(table, together))
            # Hashes are quicker to compare, and nearly always settle it.
            if rows.aggregate(f"count(*) > count(DISTINCT hash({key}))").fetchall()[0][0]:
                repeated += len(rows.aggregate("count(*) AS n", key).filter("n > 1"))
        if repeated:
            yield f"{table.name} repeats {repeated} keys"


def _disagreements(tables: DuckDBPyConnection, sums: Iterable[str]) -> Iterator[str]:
    originals = "FROM changed_postings WHERE duplicate_of IS NULL"
    pairs = {
        "posting_counts and postings": (f"count(*) {originals}", "sum(postings) FROM changed_posting_counts"),
        "postings with text": (
            f"count(text_id) {originals}",
            "sum(postings_with_text) FROM changed_posting_counts",
        ),
        "skill_counts and posting_skills": (
            "count(*) FROM changed_posting_skills",
            "sum(postings) FROM changed_skill_counts",
        ),
        "long_tail and posting_skills": (
            "count(*) FROM posting_skills",
            "sum(mentions) FROM long_tail WHERE level = 'all' AND period = 'all'",
        ),
    }
    for level in sums:
        queries = ("count(*) FROM posting_skills", f"sum(postings) FROM sums_by_{level}")
        pairs[f"skill_sums ({level}) and posting_skills"] = queries
    for name, queries in pairs.items():
        first, second = (_one(tables, f"SELECT {query}")[0] or 0 for query in queries)
        if first != second:
            yield f"{name} differ: {first} against {second}"


def _odd_volumes(run: Run, runs: list[Run]) -> Iterator[str]:
    loads = [r for r in runs if r.reads == run.reads and r.status in (Status.published, Status.expired)]
    recent = loads[-_RECENT_LOADS:]
    if run.reads not in ("files", "collection") or len(recent) < 3:
        return
    for source in sorted({source for earlier in recent for source in earlier.sources}):
        usual, now = median(earlier.sources.get(source, 0) for earlier in recent), run.sources.get(source, 0)
        if usual >= _LEAST_USUAL_VOLUME and not usual / _VOLUME_FACTOR <= now <= usual * _VOLUME_FACTOR:
            yield f"{source or 'the unnamed source'} gave {now:,} rows, and usually gives {usual:,.0f}"


def _without_skills(tables: DuckDBPyConnection) -> Iterator[str]:
    (with_text,) = _one(tables, "SELECT sum(postings_with_text) FROM changed_posting_counts")
    (with_skill,) = _one(tables, "SELECT count(DISTINCT posting_id) FROM changed_posting_skills")
    if with_text and (share := 1 - with_skill / with_text) > _MOST_WITHOUT_SKILL:
        yield f"{share:.0%} of the postings in the months rebuilt name no skill"


def _not_understood(run: Run) -> Iterator[str]:
    if run.rejected > run.rows_read * _MOST_REJECTED:
        yield f"{run.rejected / run.rows_read:.0%} of the rows were rejected (the table `rejects` says why)"
    for field, rows in run.not_understood.items():
        if rows > run.rows_read * _MOST_NOT_UNDERSTOOD:
            yield f"{field} was not understood in {rows / run.rows_read:.0%} of the rows (see `skilltide inspect`)"
