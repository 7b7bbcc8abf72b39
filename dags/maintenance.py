"""Merges the warehouse's small files, and deletes versions that `skilltide rollback` no longer has to reach."""

import skilltide_command as skilltide
from airflow.sdk import DAG, CronTriggerTimetable, Param, get_current_context
from airflow.sdk.exceptions import AirflowSkipException
from skilltide_turns import TIME_ZONE, beginning_a_run, is_my_turn


@beginning_a_run(priority_weight=10)
def maintain() -> bool:
    if not (latest := skilltide.latest_run()) or not (latest["base"] or latest["status"] == "published"):
        raise AirflowSkipException("Nothing has been published yet.")
    if not is_my_turn():
        return False
    skilltide.run("maintain", options={"keep-days": get_current_context()["params"]["keep_days"]})
    return True


with DAG(
    "skilltide_maintenance",
    description="Merge small files and delete old versions",
    doc_md=__doc__,
    schedule=CronTriggerTimetable("0 12 * * SUN", timezone=TIME_ZONE),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 2},
    params={"keep_days": Param(7, type="integer", minimum=0, description="How far back a rollback must still reach.")},
    tags=["skilltide"],
):
    maintain()
