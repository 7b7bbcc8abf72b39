"""Readers see one whole run, whatever becomes of the writer."""

import os
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

import skilltide
from skilltide import fictional
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import POSTING_SKILLS
from skilltide_core.warehouse.warehouse import Warehouse
from tests.spark_jobs.tables import contents, texts_tagged

# The real command, which kills itself and all that it started just after a chosen table's commit.
DYING = """
import os, signal, sys
from skilltide.cli import main
from skilltide_core.warehouse.delta import StoredTable

table, commit = sys.argv.pop(1), StoredTable.commit

def commit_and_die(self, files):
    version = commit(self, files)
    if self.table.name == table:
        os.killpg(0, signal.SIGKILL)
    return version

StoredTable.commit = commit_and_die
main()
"""


@pytest.fixture(scope="module")
def night(year, tmp_path_factory):
    """One more file, with the tables and the number of tagged texts that adding it must give."""
    folder = tmp_path_factory.mktemp("night")
    path = fictional.write(fictional.postings(40, seed=3), folder / "night.csv")
    skilltide.run(year / "year.csv", path, warehouse=folder / "warehouse")
    return path, contents(folder / "warehouse"), texts_tagged(folder / "warehouse")


def test_a_kill_in_each_step_changes_nothing_that_readers_see(year, warehouse, night):
    path, expected, tagged = night
    before = contents(year / "warehouse")
    for step, table in [
        ("ingest", "observations"),
        ("annotate", "annotations"),
        ("deduplicate", "postings"),
        ("aggregate", "posting_skills"),
        ("check", "runs"),
        ("publish", "postings"),
    ]:
        inputs = [path] if step == "ingest" else []
        arguments = [table, "step", step, *inputs, "--run", "night", "--warehouse", warehouse]
        killed = subprocess.run([sys.executable, "-c", DYING, *arguments], start_new_session=True)
        assert killed.returncode == -signal.SIGKILL
        assert contents(warehouse) == before
        skilltide.step(step, "night", *inputs, warehouse=warehouse)
    assert contents(warehouse) == expected
    assert texts_tagged(warehouse) == tagged


def test_a_full_disk_changes_nothing_and_the_next_run_finishes_the_work(year, warehouse, night):
    path, expected, tagged = night
    for step in ("ingest", "annotate"):
        skilltide.step(step, "night", *[path] * (step == "ingest"), warehouse=warehouse)
    # Java must unpack its native libraries before the limit can apply.
    program = Path(sys.executable).with_name("skilltide")
    arguments = [program, "step", "deduplicate", "--run", "night", "--warehouse", warehouse]
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True) as writer:
        while not any(Warehouse(warehouse).scratch.glob("*/*.parquet")) and writer.poll() is None:
            time.sleep(0.02)
        for process in (writer, *writer.children(recursive=True)):
            process.rlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        message = writer.stderr.read()
    assert writer.returncode == 1
    assert "File too large" in message
    assert "Traceback" not in message
    assert contents(warehouse) == contents(year / "warehouse")
    skilltide.run(path, warehouse=warehouse)
    assert contents(warehouse) == expected
    assert texts_tagged(warehouse) == tagged


def test_a_failed_check_is_not_published_and_its_step_can_be_redone(year, warehouse, night):
    path, expected, _ = night
    for step in ("ingest", "annotate", "deduplicate", "aggregate"):
        run = skilltide.step(step, "night", *[path] * (step == "ingest"), warehouse=warehouse)
    stored = Warehouse(warehouse).stored(POSTING_SKILLS)
    run.versions[POSTING_SKILLS.name] = stored.commit(sorted(stored.files())[1:])
    Warehouse(warehouse).save(run)
    with pytest.raises(SkilltideError, match="skill_counts and posting_skills differ"):
        skilltide.step("check", "night", warehouse=warehouse)
    with pytest.raises(SkilltideError, match="has not finished check"):
        skilltide.step("publish", "night", warehouse=warehouse)
    assert contents(warehouse) == contents(year / "warehouse")
    assert 'last_run_check{check="totals agree"} 2' in skilltide.status(warehouse=warehouse).prometheus()
    for step in ("aggregate", "check", "publish", "publish"):
        skilltide.step(step, "night", warehouse=warehouse)
    assert contents(warehouse) == expected


def test_a_run_that_another_has_overtaken_refuses_to_go_on(year, warehouse):
    skilltide.step("ingest", "slow", year / "year.csv", warehouse=warehouse)
    skilltide.run(year / "year.csv", warehouse=warehouse)
    with pytest.raises(SkilltideError, match="changed since run slow began"):
        skilltide.step("annotate", "slow", warehouse=warehouse)


def test_a_second_writer_refuses_or_queues(year, warehouse):
    second = threading.Thread(target=skilltide.run, kwargs={"warehouse": warehouse, "lock_wait_seconds": 60})
    with Warehouse(warehouse).writing(0):
        with pytest.raises(SkilltideError, match="Another run is writing"):
            skilltide.run(year / "year.csv", warehouse=warehouse)
        second.start()
        second.join(0.5)
        assert len(Warehouse(warehouse).runs()) == 1
    second.join()
    assert Warehouse(warehouse).published().number == 2


@pytest.mark.parametrize(
    ("content", "without_java", "cause"),
    [
        (None, False, "does not exist"),
        ("职位名称,公司名称\n会计,甲\n", False, "--map description=COLUMN"),
        ("职位名称,职位描述\n会计,熟悉Excel\n", True, "needs Java 17"),
    ],
)
def test_what_a_user_can_mend_gets_a_short_error(tmp_path, content, without_java, cause):
    if content:
        (tmp_path / "jobs.csv").write_text(content, encoding="utf-8")
    environment = os.environ | ({"PATH": "", "JAVA_HOME": ""} if without_java else {})
    program = "import sys; from skilltide.cli import main; sys.prefix = 'nowhere'; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "run", "jobs.csv"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) <= 5


def test_ctrl_c_ends_a_run_with_one_line(warehouse, night):
    command = [Path(sys.executable).with_name("skilltide"), "run", night[0], "--warehouse", warehouse]
    # Under a shell's background job, the command would inherit an ignored SIGINT.
    as_in_a_terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **as_in_a_terminal) as running:
        next(line for line in running.stderr if line.startswith("annotate"))
        time.sleep(0.5)  # So that it is waiting for Java.
        os.killpg(running.pid, signal.SIGINT)
        said = running.stderr.read()
    assert running.returncode == 130
    assert "Interrupted." in said and "Traceback" not in said
    assert Warehouse(warehouse).runs()[-1].error.endswith("interrupted")
