"""Merge small files."""

import logging
from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.tables import ANNOTATIONS, OBSERVATIONS, REJECTS, SIGHTINGS, Table
from spark_jobs.files import Outlet, bundles, count, read_file
from spark_jobs.job import Job

log = logging.getLogger("skilltide")

#: The tables that grow by a few files each night. The others merge theirs as they change.
_APPENDED = (OBSERVATIONS, SIGHTINGS, REJECTS, ANNOTATIONS)


def compact(job: Job) -> None:
    for table in _APPENDED:
        if merging := [bundle for bundle in bundles(job.files(table)) if len(bundle) > 1]:
            frames, files = job.frames, [file for bundle in merging for file in bundle]
            merged = frames.each(merging, partial(_merge, table, frames.outlet(table)), frames.tasks(count(files)))
            if count(merged) != count(files):
                raise SkilltideError(f"Merging the files of {table.name} changed its number of rows.")
            job.commit(table, merged, remove=files)
            log.info("  %s: %d small files are now %d", table.name, len(files), len(merged))


def _merge(table: Table, outlet: Outlet, bundle: list[DataFile]) -> Iterator[DataFile]:
    yield from outlet.write(pa.concat_tables(read_file(file, table.schema) for file in bundle), bundle[0].part)
