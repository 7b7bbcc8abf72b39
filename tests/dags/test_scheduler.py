"""The DAGs under a real scheduler, started as `make airflow` starts it, with a stand-in for the command."""

import stat
from datetime import datetime, timedelta
from urllib.error import HTTPError
from zoneinfo import ZoneInfo

import psutil
import pytest

from tests.dags import stand_in
from tests.dags.local_airflow import is_alive, wait_for
from tests.dags.stand_in import option, values

NIGHTLY, BACKFILL, MAINTENANCE = (f"skilltide_{name}" for name in ("nightly", "backfill", "maintenance"))
STEPS = ["ingest", "annotate", "deduplicate", "aggregate", "check", "publish"]
SHANGHAI = ZoneInfo("Asia/Shanghai")
FIRST_DAY = datetime.now(SHANGHAI).date() - timedelta(days=2)
PASSWORD = "only-the-command-knows"
ODD_NAME = "-x $(touch made) {{ 7 * 7 }}; 猎聘"


@pytest.fixture(scope="module")
def airflow(new_airflow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheduler")
    (folder / "sites").mkdir()
    for name in ("blocked.yaml", f"{ODD_NAME}.yml", "notes.txt", "._blocked.yaml"):
        (folder / "sites" / name).touch()
    (folder / "fail-blocked.yaml").touch()
    with new_airflow(
        folder,
        SKILLTIDE_COMMAND=stand_in.install(folder),
        SKILLTIDE_MONGO=f"mongodb://user:{PASSWORD}@127.0.0.1/jobs",
        SKILLTIDE_SITES="sites",
        SKILLTIDE_FIRST_DAY=FIRST_DAY,
        SKILLTIDE_PROMETHEUS="skilltide.prom",
        SKILLTIDE_POLL_SECONDS=2,
        AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME=0.2,
    ).started() as started:
        yield started


@pytest.fixture(scope="module")
def busy_night(airflow):
    """Two nights are due. While the first is tagging, a backfill and maintenance are started."""
    hold = airflow.folder / "hold-annotate"
    hold.touch()
    airflow.unpause(NIGHTLY)
    wait_for((airflow.folder / "pid").exists)
    airflow.unpause(MAINTENANCE)
    runs = {
        "load": airflow.trigger(BACKFILL, first_day="2024-02-01", last_day="2024-03-05"),
        "maintain": airflow.trigger(MAINTENANCE, keep_days=0),
    }
    for task, run in runs.items():
        wait_for(lambda task=task, run=run: {"up_for_reschedule", "success"} & {*airflow.states(run, task)})
    hold.unlink()
    wait_for(lambda: airflow.ask(f"dags/{NIGHTLY}/dagRuns")["total_entries"] >= 2)
    nights = airflow.ask(f"dags/{NIGHTLY}/dagRuns?order_by=logical_date")["dag_runs"]
    runs |= {"missed": airflow.path_of(nights[0]), "latest": airflow.path_of(nights[1])}
    outcomes = {name: airflow.outcome(run) for name, run in runs.items()}
    return {"nights": nights, "runs": runs, "outcomes": outcomes, "calls": stand_in.calls(airflow.folder)}


def _named(busy_night, name):
    return [call for call in busy_night["calls"] if call[0] == name]


def test_the_only_open_port_is_on_loopback(airflow, busy_night):
    listening = set()
    for process in psutil.Process(airflow.process.pid).children(recursive=True):
        try:
            listening |= {tuple(one.laddr) for one in process.net_connections() if one.status == "LISTEN"}
        except psutil.Error:
            continue
    assert listening == {("127.0.0.1", airflow.port)}


def test_the_password_is_generated_and_private(airflow):
    with pytest.raises(HTTPError, match="401"):
        airflow.log_in("admin")
    assert len(airflow.password) >= 16
    assert stat.S_IMODE(airflow.home.stat().st_mode) == 0o700


def test_there_are_our_dags_and_their_pools_and_no_examples(airflow):
    assert {dag["dag_id"] for dag in airflow.ask("dags")["dags"]} == {NIGHTLY, BACKFILL, MAINTENANCE}
    assert airflow.ask("importErrors")["import_errors"] == []
    slots = {pool["name"]: pool["slots"] for pool in airflow.ask("pools")["pools"]}
    assert slots["skilltide_warehouse"] == slots["skilltide_annotate"] == 1


def test_a_second_start_says_that_the_port_is_taken(airflow):
    again = airflow.command("start")
    assert again.returncode == 1
    assert "AIRFLOW_PORT" in again.stdout


def test_whatever_tags_goes_to_the_annotation_queue(airflow, busy_night):
    instances = airflow.ask("dags/~/dagRuns/~/taskInstances?limit=100")["task_instances"]
    assert {one["task_id"] for one in instances if one["queue"] == "skilltide_annotate"} == {"annotate", "load"}
    assert {one["task_id"] for one in instances if one["pool"] == "skilltide_annotate"} == {"annotate"}


def test_a_night_is_a_day_in_shanghai(busy_night):
    night = busy_night["nights"][0]
    start, end = (datetime.fromisoformat(night[f"data_interval_{edge}"]) for edge in ("start", "end"))
    assert start == datetime(FIRST_DAY.year, FIRST_DAY.month, FIRST_DAY.day, tzinfo=SHANGHAI)
    assert end - start == timedelta(days=1)


def test_a_missed_night_loads_its_day_and_only_the_latest_crawls(busy_night):
    missed, latest = (call for call in _named(busy_night, "step") if values(call) == ["ingest", "mongo:"])
    assert option(missed, "from") == option(missed, "to") == str(FIRST_DAY)
    assert option(latest, "from") is option(latest, "to") is None
    assert option(missed, "run") != option(latest, "run")
    crawled = sorted(values(call) for call in _named(busy_night, "crawl"))
    assert crawled == [[f"sites/{ODD_NAME}.yml"], ["sites/blocked.yaml"]]
    assert busy_night["outcomes"]["missed"] == "success"


def test_a_blocked_site_fails_the_night_but_stops_nothing(airflow, busy_night):
    night = busy_night["runs"]["latest"]
    assert airflow.states(night, "crawl") == ["success", "failed"]
    assert airflow.states(night, "publish") == ["success"]
    assert busy_night["outcomes"]["latest"] == "failed"
    assert _named(busy_night, "status") == [["status", "--prometheus=skilltide.prom"]] * 2


def test_nothing_is_published_between_the_steps_of_a_night(busy_night):
    writes = [values(call)[0] if call[0] == "step" else call[0] for call in busy_night["calls"]]
    writes = [name for name in writes if name not in ("crawl", "status")]
    assert [writes[index : index + 6] for index, name in enumerate(writes) if name == "ingest"] == [STEPS, STEPS]
    assert busy_night["outcomes"]["load"] == busy_night["outcomes"]["maintain"] == "success"
    assert sorted(_named(busy_night, "run")) == [
        ["run", "--from=2024-02-01", "--to=2024-03-01", "--", "mongo:"],
        ["run", "--from=2024-03-02", "--to=2024-03-05", "--", "mongo:"],
    ]
    assert _named(busy_night, "maintain") == [["maintain", "--keep-days=0"]]


def test_the_commands_output_is_logged_and_the_password_is_nowhere(airflow, busy_night):
    logs = "".join(file.read_text() for file in airflow.home.glob("logs/**/task_id=crawl/**/*.log"))
    assert "error: blocked.yaml has failed." in logs
    assert f"at work in {airflow.folder}" in logs
    assert [file for file in airflow.home.rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()] == []


def test_a_stopped_backfill_ends_its_command_and_resumes_with_that_chunk(airflow, busy_night):
    dumps, pid, hold = (airflow.folder / name for name in ("dumps", "pid", "hold-b.csv"))
    dumps.mkdir()
    for name in (f"{ODD_NAME}.csv", "b.csv"):
        (dumps / name).write_text("x" * 600)
    pid.unlink()
    hold.touch()
    run = airflow.trigger(BACKFILL, folder="dumps", chunk_megabytes=0.001, source=ODD_NAME)
    command = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))

    airflow.ask(f"{run}/taskInstances/load/1", {"new_state": "failed"}, "PATCH")
    wait_for(lambda: not is_alive(command))
    assert airflow.outcome(run) == "failed"
    hold.unlink()
    airflow.ask(f"{run}/clear", {"dry_run": False, "only_failed": True})
    assert airflow.outcome(run) == "success"

    calls = stand_in.calls(airflow.folder)[len(busy_night["calls"]) :]
    names = (f"{ODD_NAME}.csv", "b.csv", "b.csv")
    assert sorted(calls) == [["run", f"--source={ODD_NAME}", "--", str(dumps / name)] for name in names]
    assert not (airflow.folder / "made").exists()


def test_stopping_airflow_ends_every_process_even_in_the_middle_of_a_task(airflow):
    """Comes last, since the tests share the one Airflow."""
    pid = airflow.folder / "pid"
    pid.unlink(missing_ok=True)
    (airflow.folder / "hold-mongo:").touch()
    airflow.trigger(BACKFILL, first_day="2024-01-01", last_day="2024-01-01")
    wait_for(pid.exists)
    processes = psutil.Process(airflow.process.pid).children(recursive=True)
    airflow.process.terminate()
    assert airflow.process.wait() == 0
    wait_for(lambda: not any(map(is_alive, processes)), 120)
