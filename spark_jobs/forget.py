"""Take the rows of an input, or of a board, out of `observations`. The later steps then mend the other tables."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import INPUTS, OBSERVATIONS, REJECTS, SIGHTINGS, Table
from spark_jobs.frames import among
from spark_jobs.job import Job
from spark_jobs.readings import recorded_as


def forget(job: Job, given: Collection[str | Path], source: str | None) -> None:
    stored = job.warehouse.stored(INPUTS)
    records = stored.rows(job.run.versions[INPUTS.name])
    input_ids = {input_id for one in given for input_id in recorded_as(one, records)}
    records = [record for record in records if record["input_id"] not in input_ids]
    if input_ids:
        remove_inputs(job, input_ids)
    if source is not None:
        _remove_source(job, source, records)
    job.run.versions[INPUTS.name] = stored.replace_rows(records)


def remove_inputs(job: Job, input_ids: Collection[str], keep: DataFrame | None = None) -> None:
    """Remove these inputs' rejects and sightings, and the observations that no other input, nor `keep`, holds."""
    frames = job.frames
    inputs = frames.spark.range(1).select(F.explode(F.lit(sorted(input_ids))).alias("input_id"))
    sightings = frames.read(SIGHTINGS, job.files(SIGHTINGS))
    orphans = sightings.join(inputs, "input_id", "semi").select("observation_id")
    for holders in (sightings.join(inputs, "input_id", "anti"), keep):
        if holders is not None:
            orphans = orphans.join(holders, "observation_id", "anti")
    _delete(job, OBSERVATIONS, frames.saved(orphans).rows)
    _delete(job, SIGHTINGS, inputs)
    _delete(job, REJECTS, inputs)


def _remove_source(job: Job, source: str, records: list[dict[str, Any]]) -> None:
    frames = job.frames
    observations = frames.read(OBSERVATIONS, job.files(OBSERVATIONS))
    doomed = frames.saved(observations.where(F.col("source") == source).select("observation_id")).rows
    sightings = frames.read(SIGHTINGS, job.files(SIGHTINGS)).join(doomed, "observation_id", "semi")
    holders = {row.input_id for row in sightings.select("input_id").distinct().collect()}
    if not holders:
        raise SkilltideError(f"No posting has the source {source}.", "`skilltide status` lists the sources.")
    for record in records:
        if record["input_id"] in holders:
            record["reading"] = None  # It is no longer wholly in the warehouse, so loading it again must read it.
    _delete(job, OBSERVATIONS, doomed)
    _delete(job, SIGHTINGS, doomed)


def _delete(job: Job, table: Table, keys: DataFrame) -> None:
    """Rewrite only the files that hold these keys."""
    frames, files = job.frames, job.files(table)
    job.commit(table, frames.remove(table, files, among(frames.read(table, files), keys)), remove=files)
