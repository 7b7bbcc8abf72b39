"""Crawls each site, then loads what is new in MongoDB and publishes the tables.

A site that fails does not stop the other sites or the load, but the run ends as failed. Any step can be cleared and
tried again. If a step says that the published tables have changed, clear `ingest` and what follows it.
"""

import os
from datetime import timedelta
from pathlib import Path

import pendulum
import skilltide_command as skilltide
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, Param, chain, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException
from skilltide_turns import ANNOTATE_QUEUE, NIGHTLY, NIGHTLY_RUN, TIME_ZONE, beginning_a_run, is_my_turn

FIRST_DAY = os.environ.get("SKILLTIDE_FIRST_DAY")


@task(multiple_outputs=False)
def missed_day() -> str:
    """The run's day if a later night is due already, and otherwise nothing. Only the latest night needs to crawl."""
    context = get_current_context()
    if context["dag_run"].run_type == "manual" or pendulum.now() < context["data_interval_end"] + timedelta(days=1):
        return ""
    return pendulum.instance(context["data_interval_start"]).in_timezone(TIME_ZONE).to_date_string()


@task
def list_sites(missed: str) -> list[str]:
    if missed:
        return []
    given = get_current_context()["params"]["sites"] or os.environ.get("SKILLTIDE_SITES", "").split(",")
    sites: list[str] = []
    for name in filter(None, map(str.strip, given)):
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
        files = sorted(file for pattern in ("[!.]*.yaml", "[!.]*.yml") for file in path.glob(pattern))
        # A name that leads to no site fails its own crawl, and not the other sites'.
        sites += map(str, files or [path])
    return list(dict.fromkeys(sites))


# No retry: the crawler has retried each page already, and a site that blocks must not be asked again at once.
@task(pool="skilltide_crawl", retries=0, execution_timeout=timedelta(hours=12), map_index_template="{{ site }}")
def crawl(site: str) -> None:
    get_current_context()["site"] = Path(site).name
    skilltide.run("crawl", [site])


@beginning_a_run(trigger_rule="all_done", priority_weight=100)
def ingest(missed: str) -> bool:
    if not is_my_turn():
        return False
    _step("ingest", skilltide.MONGO, **({"from": missed, "to": missed} if missed else {}))
    return True


@task
def step(name: str) -> None:
    _step(name)


def _step(name: str, *inputs: str, **options: str) -> None:
    skilltide.run("step", [name, *inputs], {"run": NIGHTLY_RUN + get_current_context()["run_id"], **options})


@task(trigger_rule="all_done")
def write_metrics() -> None:
    if not (file := os.environ.get("SKILLTIDE_PROMETHEUS")):
        raise AirflowSkipException("SKILLTIDE_PROMETHEUS names no file.")
    skilltide.run("status", options={"prometheus": file})


with DAG(
    NIGHTLY,
    description="Crawl, load what is new and publish the tables",
    doc_md=__doc__,
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone=TIME_ZONE),
    # With no first day, missed nights become one run, which takes everything since the last published one.
    start_date=pendulum.parse(FIRST_DAY, tz=TIME_ZONE) if FIRST_DAY else None,
    catchup=bool(FIRST_DAY),
    max_active_runs=1,
    default_args={"retries": 2},
    params={
        "sites": Param(
            None,
            type=["null", "array"],
            items={"type": "string"},
            description="Site files, folders of them or shipped sites' names, in place of SKILLTIDE_SITES.",
        )
    },
    tags=["skilltide"],
):
    missed = missed_day()
    crawls = crawl.expand(site=list_sites(missed))
    steps = [
        ingest(missed),
        step.override(task_id="annotate", pool="skilltide_annotate", queue=ANNOTATE_QUEUE)("annotate"),
        *(step.override(task_id=name)(name) for name in ("deduplicate", "aggregate", "check", "publish")),
    ]
    chain(crawls, *steps, write_metrics())
    # Airflow judges a run by its last tasks, and the others run whatever became of the crawls.
    [crawls, steps[-1]] >> EmptyOperator(task_id="nothing_failed", trigger_rule="none_failed")
