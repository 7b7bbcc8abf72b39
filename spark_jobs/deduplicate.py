"""Build `postings`: merge observations, classify, mark reposts, and rewrite the files that changed.

Reposts are looked for within a block: the postings with one employer, city and bare title. A posting with no employer
joins the block of the earliest posting that has one and the same city and text; failing that, it shares a block with
its own copies. Only blocks that gained or lost a posting are decided again.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from ner.occupations import classifier_id
from skilltide_core.postings.fields.employers import load_employer_aliases
from skilltide_core.postings.reposts import rules_id
from skilltide_core.postings.reposts.keys import with_keys
from skilltide_core.postings.reposts.originals import Member, Originals
from skilltide_core.warehouse.tables import OBSERVATIONS, PART, POSTINGS
from spark_jobs.classify import with_classes
from spark_jobs.files import DROPPED, FILE, ROW, bundles
from spark_jobs.frames import Frames, among, holding
from spark_jobs.inheritance import INHERITABLE, disinherit, inherit
from spark_jobs.job import Job
from spark_jobs.merge import MERGED, day, merge, part
from spark_jobs.session import on_workers

#: The columns that depend on other postings.
_DECIDED = ("block", "duplicate_of", "inherited", *INHERITABLE)
_MEMBER = ("posting_id", "posted_on", "first_seen_on", "copy_key", "sketch")
#: What a posting takes from its latest observation.
_OBSERVED = pa.schema(
    field for field in OBSERVATIONS.schema if field.name in {*POSTINGS.schema.names} - {"posting_id", *MERGED}
)
_BATCH_ROWS = 1024
_SMALL_FILE_ROWS = 10_000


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
    observations = frames.read(OBSERVATIONS, job.files(OBSERVATIONS))
    latest = merge(among(observations, touched) if reusable else observations)
    read = partial(_read_closely, classifier=on_workers(settings, "classifier"), aliases=aliases)
    wanted = frames.saved(latest.select("posting_id", *MERGED, FILE, ROW, part().alias(PART)))
    scratch = frames.outlet()
    fresh = frames.gather(wanted, job.files(OBSERVATIONS), _OBSERVED, (PART, "posting_id"), scratch.write_parts, read)

    new = frames.read(POSTINGS, fresh)
    if reusable:
        old = frames.read(POSTINGS, reusable)
        gone = frames.saved(among(old, touched).select("copy_key", "block", FILE, ROW)).rows
        revised = _decide(_affected(frames, old.join(touched, "posting_id", "anti"), new, gone), settings.repost_days)
        dropped = gone.select(FILE, ROW, F.lit(True).alias(DROPPED))
        saved = frames.saved(revised.unionByName(dropped, allowMissingColumns=True))
        edits, stale = saved.rows, {*holding(reusable, saved), *fresh}
    else:
        edits, stale = _decide(_in_company(_in_blocks(new)), settings.repost_days), set(fresh)

    # A small file is merged with those of its partition that have to be written anyway.
    parts = {file.part for file in stale}
    small = (file for file in reusable if file.part in parts and file.rows < _SMALL_FILE_ROWS)
    rewritten = [bundle for bundle in bundles(stale.union(small)) if not stale.isdisjoint(bundle)]
    removed = [file for bundle in rewritten for file in bundle] if reusable else job.files(POSTINGS)
    job.commit(POSTINGS, frames.rewrite(POSTINGS, rewritten, edits), remove=removed)


def _read_closely(postings: pa.Table, classifier: Path | None, aliases: Mapping[str, str]) -> pa.Table:
    """Add the columns that need title and text together, and the decided ones as they are for a posting alone."""
    read = (with_keys(with_classes(batch, classifier), aliases) for batch in postings.to_batches(_BATCH_ROWS))
    rows = pa.Table.from_batches(read)
    return (
        rows.append_column("block", pc.coalesce(rows["advertisement_key"], rows["copy_key"]))
        .append_column("duplicate_of", pa.nulls(len(rows), pa.string()))
        .append_column("inherited", pa.repeat(pa.scalar([], POSTINGS.schema.field("inherited").type), len(rows)))
    )


def _earliest_first() -> list[Column]:
    return [day().asc_nulls_last(), F.col("posting_id")]


def _in_blocks(postings: DataFrame) -> DataFrame:
    """Add `new_block`. With any posting, `postings` must hold all that have its city and text."""
    copies = (
        Window.partitionBy("copy_key")
        .orderBy(*_earliest_first())
        .rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    )
    host = F.first("advertisement_key", ignorenulls=True).over(copies)
    # A posting with no text has no block, and nothing to decide.
    with_text = postings.where(F.isnotnull("copy_key"))
    return with_text.withColumn("new_block", F.coalesce("advertisement_key", host, "copy_key"))


def _in_company(postings: DataFrame) -> DataFrame:
    """Those that share their block. The others are already as they should be."""
    return postings.withColumn("size", F.count("*").over(Window.partitionBy("new_block"))).where("size > 1")


def _affected(frames: Frames, kept: DataFrame, fresh: DataFrame, gone: DataFrame) -> DataFrame:
    """The postings in a block that has gained or lost a member, with `new_block`."""
    keys = ("posting_id", "posted_on", "first_seen_on", "advertisement_key", "copy_key", "block")
    texts = fresh.select("copy_key").union(gone.select("copy_key"))
    copies = among(kept, texts).select(*keys, F.lit(False).alias("fresh")).union(fresh.select(*keys, F.lit(True)))
    placed = _in_blocks(copies).where("fresh OR new_block != block")
    moved = frames.saved(placed.select("posting_id", "new_block", "block")).rows
    blocks = moved.select(F.explode(F.array("block", "new_block")).alias("block")).union(gone.select("block"))
    members = among(kept, blocks).unionByName(fresh.where(F.isnotnull("block")))
    members = members.join(moved.drop("block"), "posting_id", "left")
    return members.withColumn("new_block", F.coalesce("new_block", "block"))


def _verdict() -> Column:
    return F.xxhash64(F.to_json(F.struct(*_DECIDED)))


def _decide(members: DataFrame, days: int) -> DataFrame:
    """Edits to the decided columns of the members for which they have changed."""
    stated = disinherit(members.withColumn("before", _verdict())).withColumn("block", F.col("new_block"))
    ordered = (
        stated.select(*_MEMBER, day().alias("day"), *INHERITABLE, "block", "before", FILE, ROW)
        .repartition("block")
        .sortWithinPartitions("block", *_earliest_first())
    )
    schema = ordered.drop("sketch").withColumn("duplicate_of", F.lit(None).cast("string")).schema
    decided = inherit(ordered.mapInArrow(partial(mark_reposts, days=days), schema), _earliest_first())
    return decided.where(_verdict() != F.col("before")).select(FILE, ROW, F.lit(False).alias(DROPPED), *_DECIDED)


def mark_reposts(batches: Iterable[pa.RecordBatch], days: int) -> Iterator[pa.RecordBatch]:
    """Replace `sketch` by `duplicate_of` in a stream sorted by block. A block may span any number of batches."""
    current, originals = None, Originals(days)
    for batch in batches:
        found = []
        for block, *member in zip(*(batch[name].to_pylist() for name in ("block", *Member._fields)), strict=True):
            if block != current:
                current, originals = block, Originals(days)
            found.append(originals.original_of(Member(*member)))
        yield batch.drop_columns("sketch").append_column("duplicate_of", pa.array(found, pa.string()))
