"""Read inputs into `observations` and `rejects`, and account for every row."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from skilltide_core.postings.normalise import AMBIGUOUS_DATE, NEEDS_CRAWL_DATE
from skilltide_core.postings.record import READ, Input, Piece, ReadOptions
from skilltide_core.warehouse.tables import INPUTS, OBSERVATIONS, REJECTS, SIGHTINGS, Table
from spark_jobs.forget import remove_inputs
from spark_jobs.frames import spark_schema, without
from spark_jobs.job import Job
from spark_jobs.readings import Reading, plan

log = logging.getLogger("skilltide")
_TASKS_PER_CORE = 16
_COLLECTION_PIECE_BYTES = 10 << 20


def ingest(job: Job, inputs: Sequence[Input], options: ReadOptions) -> None:
    run, stored = job.run, job.warehouse.stored(INPUTS)
    loaded = {row["input_id"]: row for row in stored.rows(run.versions[INPUTS.name])}
    readings = plan(inputs, options, loaded)
    run.reads = min((reading.kind for reading in readings), default=None)
    needed = [reading for reading in readings if reading.is_needed]
    read, rejected = _load(job, needed)
    for reading in needed:
        loaded[reading.input_id] = {
            "input_id": reading.input_id,
            "name": reading.name,
            "reading": reading.how,
            "rows_read": read[reading.input_id],
            "rows_rejected": rejected[reading.input_id],
            "watermark": reading.watermark,
        }
    for reading in readings:
        record = loaded[reading.input_id]
        run.rows_read += record["rows_read"]
        run.rejected += record["rows_rejected"]
        if not reading.is_needed:
            run.already_known += record["rows_read"] - record["rows_rejected"]
    if needed:
        run.versions[INPUTS.name] = stored.replace_rows(list(loaded.values()))
    run.not_understood.pop(AMBIGUOUS_DATE, None)  # The reader has said so, naming the file.
    if undated := run.not_understood.pop(NEEDS_CRAWL_DATE, 0):
        log.warning(
            "warning: %s rows have a date such as 3天前 or 11-08 and no crawl time, so they are left undated.\n"
            "  To date them, load the file again with --crawled-on DATE.",
            f"{undated:,}",
        )


def _load(job: Job, readings: Sequence[Reading]) -> tuple[Counter[str], Counter[str]]:
    """Store what these inputs say, and return the rows read and the rows rejected of each."""
    read: Counter[str] = Counter()
    rejected: Counter[str] = Counter()
    pieces = [(reading.input_id, piece) for reading in readings for piece in reading.input.pieces()]
    if not pieces:
        return read, rejected
    file_bytes = sum(Path(reading.name).stat().st_size for reading in readings if reading.kind == "files")
    job.incoming_bytes = file_bytes or len(pieces) * _COLLECTION_PIECE_BYTES
    rows = job.frames.saved(_read_pieces(job, pieces))
    doubts: Counter[str] = Counter()
    for kind in rows.groupBy("input_id", F.isnotnull("reason").alias("bad"), "not_understood").count().collect():
        read[kind.input_id] += kind["count"]
        rejected[kind.input_id] += kind["count"] * kind.bad
        doubts.update(dict.fromkeys(kind.not_understood or (), kind["count"]))
    job.run.not_understood = dict(sorted(doubts.items()))

    accepted = rows.where(F.isnull("reason")).withColumn("observation_id", _with_spelling())
    _store_observations(job, accepted)
    sightings = accepted.select("input_id", "observation_id").distinct()
    if replaced := [reading.input_id for reading in readings if reading.replaces]:
        remove_inputs(job, replaced, keep=sightings)
    rejects = rows.where(F.isnotnull("reason"))
    if any(reading.overlaps for reading in readings):
        sightings = _unstored(job, SIGHTINGS, sightings, ["input_id", "observation_id"])
        rejects = _unstored(job, REJECTS, rejects, ["input_id", "reason", "content"])
    job.commit(SIGHTINGS, job.frames.write(SIGHTINGS, sightings))
    if rejected.total():
        job.commit(REJECTS, job.frames.write(REJECTS, rejects))
    return read, rejected


def _with_spelling() -> Column:
    """Rows that say the same in other spellings are kept apart, or `extra` would be that of the first loaded."""
    return F.concat_ws("-", "observation_id", F.substring(F.md5("extra"), 1, 8))


def _unstored(job: Job, table: Table, rows: DataFrame, key: list[str]) -> DataFrame:
    return without(rows, job.frames.read(table, job.files(table)), key)


def _read_pieces(job: Job, pieces: Sequence[tuple[str, Piece]]) -> DataFrame:
    def read(item: tuple[str, Piece]) -> Iterator[pa.RecordBatch]:
        input_id, piece = item
        return (rows.append_column("input_id", pa.repeat(input_id, len(rows))) for rows in piece.read())

    return job.frames.from_workers(pieces, read, spark_schema(*READ, INPUTS.schema.field("input_id")), _TASKS_PER_CORE)


def _store_observations(job: Job, accepted: DataFrame) -> None:
    frames, run = job.frames, job.run
    held = frames.read(OBSERVATIONS, job.files(OBSERVATIONS))
    # The warehouse is scanned once, by one narrow column pair, for the postings that these rows name.
    known = held.select("posting_id", "observation_id").join(accepted, "posting_id", "semi")
    if job.files(OBSERVATIONS):
        known = frames.saved(known.distinct())
    for source in account(accepted, known).collect():
        run.new += source.new
        run.updated += source.updated
        run.already_known += source.already_known
        run.sources[source.source or ""] = source.new + source.updated
    unseen = accepted.join(known, "observation_id", "anti").withColumn("text_id", F.md5("description"))
    job.commit(OBSERVATIONS, frames.write(OBSERVATIONS, unseen))


def account(accepted: DataFrame, known: DataFrame) -> DataFrame:
    """For each source, how many rows are new, updated and already known.

    One row of a posting never seen is new. Each further different observation is an update, and the rest are known.
    """
    said = F.collect_set(F.substring_index("observation_id", "-", 1))
    held = known.groupBy("posting_id").agg(said.alias("held"))
    postings = accepted.groupBy("posting_id").agg(
        F.min("source").alias("source"), F.count("*").alias("rows"), said.alias("said")
    )
    new = F.isnull("held").cast("long")
    unseen = F.size(F.when(F.isnull("held"), F.col("said")).otherwise(F.array_except("said", "held")))
    return (
        postings.join(held, "posting_id", "left")
        .groupBy("source")
        .agg(
            F.sum(new).alias("new"),
            F.sum(unseen - new).alias("updated"),
            F.sum(F.col("rows") - unseen).alias("already_known"),
        )
    )
