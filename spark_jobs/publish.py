"""Make a checked run the one that readers see."""

from skilltide_core.warehouse.runs import Status, now
from skilltide_core.warehouse.tables import PINNED
from spark_jobs.job import Job


def publish(job: Job) -> None:
    """Readers switch to all the new versions at once, when the run's record is saved after this step."""
    for table in PINNED:
        # An abandoned run may have left its rows in the newest version, which is what other Delta readers open.
        job.commit(table, add=())
    job.run.status, job.run.finished_at = Status.published, now()
