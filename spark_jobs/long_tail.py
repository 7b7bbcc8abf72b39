"""Build `long_tail` from the counts. Spark reduces each group to its frequency spectrum, which is small."""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from operator import and_

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from skilltide_core.warehouse.long_tail import tail_statistics
from skilltide_core.warehouse.tables import LONG_TAIL, PART, POSTING_COUNTS, SKILL_COUNTS, Table
from spark_jobs.frames import spark_schema
from spark_jobs.job import Job

_ALL = "all"
_LEVELS = {_ALL: (), "city": ("city",), "industry": ("industry",), "city_industry": ("city", "industry")}


def update_long_tail(job: Job, parts: Collection[str]) -> None:
    """Rebuild the months of these partitions, and all time."""

    def by_period(table: Table) -> DataFrame:
        always = job.frames.read(table, job.files(table)).withColumn("period", F.lit(_ALL))
        monthly = job.frames.read(table, job.files(table, parts)).withColumn("period", F.col("month"))
        return always.union(monthly.where(F.isnotnull("month")))

    rows = long_tail(by_period(POSTING_COUNTS), by_period(SKILL_COUNTS)).withColumn(PART, F.col("period"))
    job.commit(LONG_TAIL, job.frames.write(LONG_TAIL, rows), remove=job.files(LONG_TAIL, {*parts, _ALL}))


def long_tail(posting_counts: DataFrame, skill_counts: DataFrame) -> DataFrame:
    group = LONG_TAIL.key
    totals = _at_each_level(posting_counts, "postings_with_text")
    totals = totals.groupBy(*group).agg(F.sum("postings_with_text").alias("postings"))
    # With each skill in one task, the sum at every level needs no further shuffle.
    counts = skill_counts.select("period", "city", "industry", "skill", "postings").repartition("skill")
    counts = _at_each_level(counts, "skill", "postings").groupBy(*group, "skill").agg(F.sum("postings").alias("asked"))
    spectra = counts.groupBy(*group, "asked").count()
    groups = (
        totals.unionByName(spectra, allowMissingColumns=True)
        .repartition("period")
        .groupBy(*group)
        .agg(
            F.max("postings").alias("postings"),
            F.collect_list(F.when(F.isnotnull("asked"), F.array("asked", "count"))).alias("spectrum"),
        )
    )
    return groups.where(F.col("postings") > 0).mapInArrow(_describe, spark_schema(*LONG_TAIL.schema))


def _at_each_level(rows: DataFrame, *columns: str) -> DataFrame:
    """Each row once for every level whose city and industry it knows."""
    levels = []
    for name, needed in _LEVELS.items():
        places = [(F.col(c) if c in needed else F.lit(None).cast("string")).alias(c) for c in ("city", "industry")]
        known = reduce(and_, map(F.isnotnull, needed), F.lit(True))
        levels.append(F.when(known, F.struct(F.lit(name).alias("level"), *places)))
    return rows.select("period", *columns, F.inline(F.array(*levels))).where(F.isnotnull("level"))


def _describe(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        rows = [group | tail_statistics(dict(group["spectrum"])) for group in batch.to_pylist()]
        yield pa.RecordBatch.from_pylist(rows, LONG_TAIL.schema)
