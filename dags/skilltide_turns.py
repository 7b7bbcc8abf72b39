"""How the DAGs take turns at one warehouse.

A nightly run is six commands, and has to start again if another run is published between two of them. So every task
that begins a run holds the one slot of a pool, and goes ahead only if no nightly run is under way. A task that has to
wait gives its slot and its worker back, since the run that it waits for may need either.
"""

import logging
import os
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from airflow.sdk import get_current_context, task
from skilltide_command import latest_run

log = logging.getLogger("airflow.task")

NIGHTLY = "skilltide_nightly"
TIME_ZONE = "Asia/Shanghai"
#: Tags depend on the kind of device, so every task that tags goes to the same workers.
ANNOTATE_QUEUE = "skilltide_annotate"
#: Begins the warehouse's name for a nightly run; Airflow's run id follows.
NIGHTLY_RUN = "nightly:"


def beginning_a_run(**options: Any) -> Callable[..., Any]:
    """Decorates a task that returns False if `is_my_turn` does, and otherwise does its work and returns True."""
    return task.sensor(
        pool="skilltide_warehouse",
        mode="reschedule",
        poke_interval=float(os.environ.get("SKILLTIDE_POLL_SECONDS") or 30),
        timeout=timedelta(days=30),
        weight_rule="absolute",
        **options,
    )


def is_my_turn() -> bool:
    """Whether a run can begin without spoiling a nightly one. One that has failed for good holds nobody up."""
    me = get_current_context()["ti"]
    latest = latest_run()
    if not latest or latest["status"] not in ("unfinished", "failed") or not latest["run_id"].startswith(NIGHTLY_RUN):
        return True
    theirs = latest["run_id"].removeprefix(NIGHTLY_RUN)
    if (me.dag_id, me.run_id) == (NIGHTLY, theirs):
        return True
    if me.get_dr_count(NIGHTLY, run_ids=[theirs], states=["running"]):
        log.info("Waiting for the run %s of %s to publish.", theirs, NIGHTLY)
        return False
    return True
