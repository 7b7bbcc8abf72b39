"""Read inputs into `observations` and `rejects`, and account for every row."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import md5
from math import ceil

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from skilltide_core.postings.files.inputs import from_each
from skilltide_core.postings.normalise import AMBIGUOUS_DATE, NEEDS_CRAWL_DATE
from skilltide_core.postings.record import Input, Piece, ReadOptions
from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.tables import INPUTS, OBSERVATIONS, REJECTS, SIGHTINGS
from spark_jobs.files import Outlet, chunks
from spark_jobs.forget import remove_inputs
from spark_jobs.frames import among
from spark_jobs.job import Job
from spark_jobs.readings import Reading, plan

log = logging.getLogger("skilltide")
_FILLED = (OBSERVATIONS, SIGHTINGS, REJECTS)
_BYTES_PER_TASK = 32 << 20
_COLLECTION_PIECE_BYTES = 10 << 20


def ingest(job: Job, inputs: Sequence[Input], options: ReadOptions) -> None:
    run, stored = job.run, job.warehouse.stored(INPUTS)
    loaded = {row["input_id"]: row for row in stored.rows(run.versions[INPUTS.name])}
    readings = plan(inputs, options, loaded)
    run.reads = min((reading.kind for reading in readings), default=None)
    needed = [reading for reading in readings if reading.is_needed]
    found = _load(job, needed)
    if again := [reading.name for reading in needed if reading.replaces]:
        log.warning(
            "warning: %s had been loaded with other options or by another release. This reading replaces that one.\n"
            "  If that needed --crawled-on, --source or --map, load it with them again.",
            again[0] + f" and {len(again) - 1:,} more" * (len(again) > 1),
        )
    for reading in needed:
        loaded[reading.input_id] = {
            "input_id": reading.input_id,
            "name": reading.name,
            "reading": reading.how,
            "rows_read": found.read[reading.input_id],
            "rows_rejected": found.rejected[reading.input_id],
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


@dataclass
class Loaded:
    """What was read, and the new files that hold it."""

    read: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    not_understood: Counter[str] = field(default_factory=Counter)
    files: dict[str, list[DataFile]] = field(default_factory=dict)

    def add(self, other: "Loaded") -> None:
        self.read += other.read
        self.rejected += other.rejected
        self.not_understood += other.not_understood
        for name, files in other.files.items():
            self.files.setdefault(name, []).extend(files)


def _load(job: Job, readings: Sequence[Reading]) -> Loaded:
    """Store what these inputs say."""
    loaded = Loaded(files={table.name: [] for table in _FILLED})
    by_input = from_each((reading.input for reading in readings), lambda one: [one.pieces()])
    pieces = [(reading.input_id, piece) for reading, own in zip(readings, list(by_input), strict=True) for piece in own]
    if not pieces:
        return loaded
    job.incoming_bytes = sum(reading.file_bytes for reading in readings) or len(pieces) * _COLLECTION_PIECE_BYTES
    frames = job.frames
    tasks = min(len(pieces), frames.cores * ceil(job.incoming_bytes / _BYTES_PER_TASK / frames.cores))
    read = partial(_read_pieces, outlets={table.name: frames.outlet(table) for table in _FILLED})
    for chunk in frames.each([pieces[task::tasks] for task in range(tasks)], read, tasks):
        loaded.add(chunk)
    job.run.not_understood = dict(sorted(loaded.not_understood.items()))

    _store_observations(job, loaded.files[OBSERVATIONS.name])
    if replaced := [reading.input_id for reading in readings if reading.replaces]:
        remove_inputs(job, replaced, keep=frames.read(SIGHTINGS, loaded.files[SIGHTINGS.name]))
    for table, key in ((SIGHTINGS, ["input_id", "observation_id"]), (REJECTS, ["input_id", "reason", "content"])):
        files: Collection[DataFile] = loaded.files[table.name]
        if files and any(reading.overlaps for reading in readings):
            rows = frames.read(table, files)
            stored = among(frames.read(table, job.files(table)).select(*key), rows.select(*key))
            files = frames.remove(table, files, among(rows, stored))
        job.commit(table, files)
    return loaded


def _read_pieces(pieces: Sequence[tuple[str, Piece]], outlets: dict[str, Outlet]) -> Iterator[Loaded]:
    """Runs in a worker."""
    batches = (
        rows.append_column("input_id", pa.repeat(input_id, len(rows)))
        for input_id, piece in pieces
        for rows in piece.read()
    )
    for rows in chunks(batches):
        rejects = rows.filter(rows["reason"].is_valid())
        accepted = _with_hashes(rows.filter(rows["reason"].is_null()) if len(rejects) else rows)
        held = {OBSERVATIONS.name: accepted, SIGHTINGS.name: accepted, REJECTS.name: rejects}
        counted = (rows["input_id"], rejects["input_id"], pc.list_flatten(rows["not_understood"]))
        read, rejected, doubts = (Counter(values.to_pylist()) for values in counted)
        yield Loaded(read, rejected, doubts, {name: outlets[name].write(held[name]) for name in held})


def _with_hashes(rows: pa.Table) -> pa.Table:
    """Rows that say the same in other spellings are kept apart, or `extra` would be that of the first loaded."""
    spelling = pc.utf8_slice_codeunits(_md5(rows["extra"]), 0, 8)
    ids = pc.binary_join_element_wise(rows["observation_id"], spelling, "-")
    rows = rows.drop_columns("observation_id").append_column("observation_id", ids)
    return rows.append_column("text_id", _md5(rows["description"]))


def _md5(texts: pa.ChunkedArray) -> pa.Array:
    encoded = texts.cast(pa.binary()).to_pylist()
    return pa.array([text and md5(text, usedforsecurity=False).hexdigest() for text in encoded], pa.string())


def _store_observations(job: Job, files: Collection[DataFile]) -> None:
    frames, run, stored = job.frames, job.run, job.files(OBSERVATIONS)
    accepted = frames.read(OBSERVATIONS, files)
    known = frames.read(OBSERVATIONS, stored).select("posting_id", "observation_id")
    if stored:
        # The warehouse is scanned once, by one narrow column pair, for the postings that these rows name.
        known, size = frames.saved(among(known, accepted.select("posting_id")))
        if size:
            files = frames.remove(OBSERVATIONS, files, among(accepted, known.select("observation_id")))
    for source in account(accepted, known).collect():
        run.new += source.new
        run.updated += source.updated
        run.already_known += source.already_known
        run.sources[source.source or ""] = source.new + source.updated
    job.commit(OBSERVATIONS, files)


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
