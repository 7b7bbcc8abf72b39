import ast
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
import skilltide_command

from tests.dags.local_airflow import ROOT, is_alive, wait_for

TASK = "import os, skilltide_command; print(os.getpid(), flush=True); skilltide_command.run('step')"
WORKER = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {TASK!r}])"
# As stubborn as a JVM that hangs in its shutdown.
COMMAND_WITH_A_CHILD = """
import os, signal, time
if os.fork():
    time.sleep(600)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(os.getppid(), os.getpid(), flush=True)
time.sleep(600)
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Makes the given Python code the command."""

    def write(code):
        file = tmp_path / "the command"
        file.write_text(f"#!/usr/bin/env python3\n{code}")
        file.chmod(0o755)
        monkeypatch.setenv("SKILLTIDE_COMMAND", str(file))

    return write


@pytest.mark.parametrize(
    ("victim", "number"),
    [
        ("task", signal.SIGTERM),
        ("task", signal.SIGINT),
        ("task", signal.SIGKILL),
        ("worker", signal.SIGKILL),
        ("command", signal.SIGKILL),
    ],
)
def test_a_killed_task_leaves_no_process_behind(victim, number, program):
    program(COMMAND_WITH_A_CHILD)
    options = {"cwd": ROOT / "dags", "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", WORKER], **options) as worker:
        pids = [worker.pid, *map(int, (worker.stdout.readline() + worker.stdout.readline()).split())]
        processes = dict(zip(("worker", "task", "command", "child"), map(psutil.Process, pids), strict=True))
        processes[victim].send_signal(number)
        wait_for(lambda: not any(map(is_alive, processes.values())), 120)


def test_values_reach_the_command_as_they_are(program, capfd):
    program("import json, sys; print(json.dumps(sys.argv[1:]))")
    skilltide_command.run("run", ["--help", "a b; $(c)"], {"map": ["-a=b", "c=d"], "from": None, "keep-days": 0})
    line = ["run", "--map=-a=b", "--map=c=d", "--keep-days=0", "--", "--help", "a b; $(c)"]
    assert json.loads(capfd.readouterr().out) == line


def test_the_real_command_takes_a_value_with_a_dash_for_a_value(capfd):
    with pytest.raises(RuntimeError, match="status 1"):
        skilltide_command.run("step", ["--help"], {"run": "--help"})
    assert "There is no step called --help" in capfd.readouterr().out


def test_the_command_queues_for_the_lock_and_is_not_given_airflows_keys(program, capfd, monkeypatch):
    program("import json, os; print(json.dumps(dict(os.environ)))")
    monkeypatch.setenv("AIRFLOW__CORE__FERNET_KEY", "key")
    monkeypatch.setenv("SKILLTIDE_DEVICE", "cpu")
    skilltide_command.run("run")
    seen = json.loads(capfd.readouterr().out)
    assert "AIRFLOW__CORE__FERNET_KEY" not in seen
    assert seen["SKILLTIDE_DEVICE"] == "cpu"
    assert int(seen["SKILLTIDE_LOCK_WAIT_SECONDS"]) > 0


def test_an_empty_warehouse_has_no_latest_run_and_a_bad_setting_is_an_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert skilltide_command.latest_run() is None
    monkeypatch.setenv("SKILLTIDE_DEVICE", "abacus")
    with pytest.raises(RuntimeError, match="device is not valid"):
        skilltide_command.latest_run()


def test_a_missing_program_names_the_variable(monkeypatch):
    monkeypatch.setenv("SKILLTIDE_COMMAND", os.devnull)
    with pytest.raises(FileNotFoundError, match="SKILLTIDE_COMMAND"):
        skilltide_command.run("run")


def test_the_dags_import_only_airflow_and_each_other():
    files = list((ROOT / "dags").glob("*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    outside = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {f.stem for f in files}
    assert outside == {"airflow", "pendulum"}
