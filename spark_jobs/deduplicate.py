"""Build `postings`: merge observations, classify, mark reposts, and rewrite the partitions that changed.

Reposts are looked for within a block: the postings with one employer, city and bare title. A posting with no employer
joins the block of the earliest posting that has one and the same city and text; failing that, it shares a block with
its own copies. Only blocks that gained or lost a posting are decided again.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import pyarrow as pa
import xxhash
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from ner.occupations import classifier_id
from skilltide_core.postings.fields.employers import load_employer_aliases
from skilltide_core.postings.reposts import rules_id
from skilltide_core.postings.reposts.keys import KEYS, with_keys
from skilltide_core.postings.reposts.originals import Member, Originals
from skilltide_core.warehouse.tables import OBSERVATIONS, PART, POSTINGS
from spark_jobs.classify import CLASSES, with_classes
from spark_jobs.frames import spark_schema
from spark_jobs.inheritance import INHERITABLE, disinherit, inherit
from spark_jobs.job import Job
from spark_jobs.merge import day, merge, part
from spark_jobs.session import on_workers

#: The columns that depend on other postings.
_DECIDED = ("block", "duplicate_of", "inherited", *INHERITABLE)


def deduplicate(job: Job) -> None:
    settings, run = job.settings, job.run
    aliases = load_employer_aliases(settings.employer_aliases) if settings.employer_aliases else {}
    rules = (classifier_id(settings.classifier), rules_id(), settings.repost_days, sorted(aliases.items()))
    run.posting_rules = xxhash.xxh3_64_hexdigest(repr(rules).encode())
    reusable = job.files(POSTINGS) if run.posting_rules == job.base.posting_rules else frozenset()
    changed = job.changed(OBSERVATIONS) if reusable else job.files(OBSERVATIONS)
    if not changed and reusable == job.files(POSTINGS):
        return

    frames = job.frames
    touched = frames.read(OBSERVATIONS, changed).select("posting_id")
    files = job.files(OBSERVATIONS)
    observations = frames.read(OBSERVATIONS, frames.holding(OBSERVATIONS, files, touched) if reusable else files)
    if reusable:
        observations = observations.join(touched, "posting_id", "semi")
    fresh = frames.saved(_read_closely(merge(observations), on_workers(settings, "classifier"), aliases))
    undecided = spark_schema(*map(POSTINGS.schema.field, ("block", "duplicate_of", "inherited")))
    fresh = fresh.withColumns({field.name: F.lit(None).cast(field.dataType) for field in undecided} | {PART: part()})

    old = frames.read(POSTINGS, reusable)
    gone = old.join(touched, "posting_id", "semi").select("copy_key", "block", PART)
    kept = old.join(touched, "posting_id", "anti")
    if reusable:
        gone = frames.saved(gone)
        members = _affected(job, kept, fresh, gone)
    else:
        members = _in_blocks(fresh.withColumn("before", F.lit(None).cast("long")))
    revised = frames.saved(_decide(members, settings.repost_days))

    parts = {row[PART] for row in revised.select(PART).union(gone.select(PART)).distinct().collect()}
    stale = {file for file in job.files(POSTINGS) if file.part in parts or not reusable}
    unrevised = frames.read(POSTINGS, stale & reusable).join(touched, "posting_id", "anti").unionByName(fresh)
    job.commit(POSTINGS, frames.write(POSTINGS, _revise(unrevised, revised).hint("rebalance", PART)), remove=stale)


def _read_closely(postings: DataFrame, classifier: Path | None, aliases: Mapping[str, str]) -> DataFrame:
    """Add the columns that need title and text together, in one pass through Python."""

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield with_keys(with_classes(batch, classifier), aliases)

    added = spark_schema(*map(POSTINGS.schema.field, (*CLASSES, *KEYS)))
    return postings.mapInArrow(read, StructType([*postings.schema, *added]))


def _earliest_first() -> list[Column]:
    return [day().asc_nulls_last(), F.col("posting_id")]


def _in_blocks(postings: DataFrame) -> DataFrame:
    """Set `block`. With any posting, `postings` must hold all that have its city and text."""
    copies = (
        Window.partitionBy("copy_key", F.when(F.isnull("copy_key"), F.col("posting_id")))
        .orderBy(*_earliest_first())
        .rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    )
    host = F.first("advertisement_key", ignorenulls=True).over(copies)
    return postings.withColumn("block", F.coalesce("advertisement_key", host, "copy_key"))


def _affected(job: Job, kept: DataFrame, fresh: DataFrame, gone: DataFrame) -> DataFrame:
    """The fresh postings, and the kept ones in a block that has gained or lost a member."""
    kept = disinherit(kept.withColumn("before", _verdict()))
    texts = fresh.select("copy_key").union(gone.select("copy_key"))
    copies = kept.join(texts, "copy_key", "semi").unionByName(fresh.withColumn("before", F.lit(None)))
    placed = job.frames.saved(_in_blocks(_narrow(copies, F.col("block").alias("old_block"))))
    moved = placed.where(~F.col("block").eqNullSafe(F.col("old_block")))
    blocks = moved.select(F.explode(F.array("block", "old_block")).alias("block")).union(gone.select("block"))
    neighbours = kept.join(blocks, "block", "semi").join(placed, "posting_id", "anti")
    # A posting with no text has no block, and is decided alone.
    placed = placed.join(blocks, "block", "semi").unionByName(placed.where(F.isnull("block")))
    return _narrow(placed).unionByName(_narrow(neighbours))


def _narrow(postings: DataFrame, *more: Column) -> DataFrame:
    dates = ("posted_on", "first_seen_on")
    return postings.select("posting_id", *dates, *KEYS, "block", *INHERITABLE, "before", PART, *more)


def _verdict() -> Column:
    return F.xxhash64(F.to_json(F.struct(*_DECIDED)))


def _decide(members: DataFrame, days: int) -> DataFrame:
    """The decided columns of the members that are fresh, or for which they have changed."""
    ordered = (
        _narrow(members, day().alias("day"))
        .repartition(F.coalesce("block", F.xxhash64("posting_id")))
        .sortWithinPartitions("block", *_earliest_first())
    )
    schema = ordered.drop("sketch").withColumn("duplicate_of", F.lit(None).cast("string")).schema
    decided = inherit(ordered.mapInArrow(partial(mark_reposts, days=days), schema), _earliest_first())
    return decided.where(~_verdict().eqNullSafe(F.col("before"))).select("posting_id", PART, *_DECIDED)


def mark_reposts(batches: Iterable[pa.RecordBatch], days: int) -> Iterator[pa.RecordBatch]:
    """Replace `sketch` by `duplicate_of` in a stream sorted by block. A block may span any number of batches."""
    current, originals = None, Originals(days)
    for batch in batches:
        found = []
        for block, *member in zip(*(batch[name].to_pylist() for name in ("block", *Member._fields)), strict=True):
            if block != current:
                current, originals = block, Originals(days)
            found.append(None if block is None else originals.original_of(Member(*member)))
        yield batch.drop_columns("sketch").append_column("duplicate_of", pa.array(found, pa.string()))


def _revise(postings: DataFrame, revised: DataFrame) -> DataFrame:
    revisions = revised.select("posting_id", F.struct(*_DECIDED).alias("revision"))
    revision = F.col("revision")
    columns = {name: F.when(revision.isNull(), F.col(name)).otherwise(revision[name]) for name in _DECIDED}
    return postings.join(revisions, "posting_id", "left").withColumns(columns)
