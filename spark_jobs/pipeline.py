"""Runs steps under the writer's lock, and records each in the `runs` table."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module

from skilltide_core.errors import SkilltideError
from skilltide_core.settings import Settings
from skilltide_core.warehouse.runs import Run, Status, now
from skilltide_core.warehouse.warehouse import Warehouse
from spark_jobs.job import Job

log = logging.getLogger("skilltide")

#: What follows a run's first step. Each is the function of that name in the module of that name.
LATER_STEPS = ("annotate", "deduplicate", "aggregate", "check", "publish")


def start(
    settings: Settings,
    operation: str,
    first: tuple[str, Callable[[Job], None]],
    then: Sequence[str] = LATER_STEPS,
    run_id: str | None = None,
    afterwards: Callable[[Warehouse], None] | None = None,
) -> Run:
    """Begin a run on the published tables with its first step, and go on through the named ones."""
    with _locked(settings) as (warehouse, cleanup):
        job = Job(settings, warehouse, warehouse.begin(operation, run_id), warehouse.published(), cleanup)
        _perform(job, *first)
        for name in then:
            _perform(job, name, _later_step(name))
        if afterwards:
            afterwards(warehouse)
        return job.run


def resume(settings: Settings, run_id: str, name: str) -> Run:
    """Do one later step of a run. Doing it again discards what the steps after it did."""
    with _locked(settings) as (warehouse, cleanup):
        runs = warehouse.runs()
        run = next((run for run in reversed(runs) if run.run_id == run_id), None)
        restart = f"Start it with `skilltide step ingest INPUT --run {run_id}`."
        if run is None:
            raise SkilltideError(f"There is no run {run_id} in {warehouse.folder}.", restart)
        if run.status == Status.published:
            log.info("Run %s is already published; there is nothing to do.", run_id)
            return run
        base = warehouse.published()
        swept = any(later.operation == "maintain" for later in runs if later.number > run.number)
        if swept or run.base != base.number or run.status not in (Status.unfinished, Status.failed):
            raise SkilltideError(
                f"The published tables have changed since run {run_id} began, so it cannot go on.",
                f"{restart} What it tagged is kept.",
            )
        order = ("ingest", *LATER_STEPS)
        earlier = order[: order.index(name)]
        if missing := [step for step in earlier if step not in run.timings]:
            raise SkilltideError(f"Run {run_id} has not finished {missing[0]}, which comes before {name}.")
        run.versions = dict(run.handed.get(name, run.versions))
        run.timings = {step: run.timings[step] for step in earlier}
        run.handed = {step: run.handed[step] for step in earlier}
        _perform(Job(settings, warehouse, run, base, cleanup), name, _later_step(name))
        return run


@contextmanager
def _locked(settings: Settings) -> Iterator[tuple[Warehouse, ExitStack]]:
    warehouse = Warehouse(settings.warehouse)
    with warehouse.writing(settings.lock_wait_seconds), ExitStack() as cleanup:
        yield warehouse, cleanup


def _later_step(name: str) -> Callable[[Job], None]:
    return getattr(import_module(f"spark_jobs.{name}"), name)


def _perform(job: Job, name: str, step: Callable[[Job], None]) -> None:
    run, began = job.run, time.monotonic()
    run.handed[name], run.status, run.error = dict(run.versions), Status.unfinished, None
    job.warehouse.save(run)
    log.info("%s ...", name)
    try:
        step(job)
    except KeyboardInterrupt:
        _fail(job, f"{name}: interrupted")
        log.info("Interrupted. The published tables are unchanged, and what was tagged is kept for the next run.")
        raise
    except Exception as error:
        from skilltide_core.postings.fields.contacts import mask_contacts
        from spark_jobs.session import in_plain_words

        explained = in_plain_words(error)
        _fail(job, mask_contacts(f"{name}: {explained or error}"))
        if explained:
            raise explained from error
        raise
    run.timings[name] = round(time.monotonic() - began, 2)
    job.warehouse.save(run)


def _fail(job: Job, cause: str) -> None:
    job.run.status, job.run.error, job.run.finished_at = Status.failed, cause, now()
    with suppress(Exception):  # On a full disk the first error is the one to report.
        job.warehouse.save(job.run)
