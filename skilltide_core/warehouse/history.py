"""Going back to an earlier run, and letting go of old ones. The caller holds the writer's lock."""

import logging
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.runs import Run, Status
from skilltide_core.warehouse.tables import ANNOTATIONS, PINNED, RUNS
from skilltide_core.warehouse.warehouse import Warehouse

log = logging.getLogger("skilltide")

#: A reader may have listed the `runs` table a moment ago.
_RECENT_VERSIONS_OF_RUNS = 20


def roll_back(warehouse: Warehouse) -> Run:
    """Undo the last published run that changed any data, and return it."""
    runs = {run.number: run for run in warehouse.runs()}
    undone = [warehouse.require_published()]
    while undone[-1].operation == "maintain" and undone[-1].base:
        undone.append(runs[undone[-1].base])
    if (base := undone[-1].base) and runs[base].status != Status.published:
        raise SkilltideError(
            f"Run {undone[-1].run_id} cannot be undone, since maintenance has deleted the tables from before it.",
            "`skilltide forget` removes what a file or a board brought.",
        )
    for run in undone:
        run.status = Status.rolled_back
    warehouse.save(*undone)
    published = warehouse.published()
    for table in PINNED:  # For Delta readers that open the newest version.
        warehouse.stored(table).commit(warehouse.files(table, published))
    return undone[-1]


def vacuum(warehouse: Warehouse, keep_days: int) -> None:
    """Delete the files of every run that readers have not been shown within the last `keep_days`."""
    runs = warehouse.runs()
    published = [run for run in runs if run.status == Status.published]
    oldest = datetime.now(UTC) - timedelta(days=keep_days)
    # A run is shown until the next one is published, so the last never expires.
    expired = [run for run, then in pairwise(published) if datetime.fromisoformat(str(then.finished_at)) <= oldest]
    for run in expired:
        run.status = Status.expired
    # Recorded first, so that a crash cannot leave a rollback pointing at deleted files.
    newest = warehouse.save(*expired)
    kept = [run for run in published if run.status == Status.published]
    deleted = sum(warehouse.stored(table).vacuum({run.version_of(table.name) for run in kept}) for table in PINNED)
    deleted += warehouse.stored(RUNS).vacuum(range(max(newest - _RECENT_VERSIONS_OF_RUNS, 0), newest))

    # A model that no run has published yet may be hours into tagging history.
    retired = {run.model for run in runs if run.status in (Status.expired, Status.rolled_back)}
    retired -= {run.model for run in kept}
    annotations = warehouse.stored(ANNOTATIONS)
    annotations.commit(file for file in annotations.files() if file.part not in retired)
    deleted += annotations.vacuum(())
    log.info("Deleted %d files. Runs kept: %d.", deleted, len(kept))
