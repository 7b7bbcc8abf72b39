"""Merge small files."""

import logging
from collections import defaultdict

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.tables import ANNOTATIONS, OBSERVATIONS, REJECTS, SIGHTINGS
from spark_jobs.job import Job

log = logging.getLogger("skilltide")

#: The tables that grow by a few files each night. A partition of any other is rewritten whole when it changes.
_APPENDED = (OBSERVATIONS, SIGHTINGS, REJECTS, ANNOTATIONS)
_SMALL_BYTES = 16 << 20
_TARGET_BYTES = 64 << 20


def compact(job: Job) -> None:
    for table in _APPENDED:
        small: dict[str, list[DataFile]] = defaultdict(list)
        for file in job.files(table):
            if file.size < _SMALL_BYTES:
                small[file.part].append(file)
        for files in (files for files in small.values() if len(files) > 1):
            rows = job.frames.read(table, files).coalesce(1 + sum(file.size for file in files) // _TARGET_BYTES)
            merged = job.frames.write(table, rows)
            if sum(file.rows for file in merged) != sum(file.rows for file in files):
                raise SkilltideError(f"Merging the files of {table.name} changed its number of rows.")
            job.commit(table, merged, remove=files)
            log.info("  %s: %d small files are now %d", table.name, len(files), len(merged))
