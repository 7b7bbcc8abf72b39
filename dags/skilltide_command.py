"""Runs the `skilltide` command from a task: with no shell, and never outliving the task."""

import json
import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

log = logging.getLogger("airflow.task")

#: The input that stands for the setting `mongo`, so that Airflow never handles the URI.
MONGO = "mongo:"
_LOCK_WAIT_SECONDS = 6 * 3600

# Leads the command's process group, and ends it once the task's end of the pipe closes. The kernel closes that
# even when the task dies by SIGKILL, which no handler would see. SIGTERM lets the JVM delete its temporary files.
_GUARD = """
import os, signal, sys, time
sys.stdin.read()
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.killpg(0, signal.SIGTERM)
time.sleep(3)
os.killpg(0, signal.SIGKILL)
"""


def run(name: str, values: Sequence[str] = (), options: Mapping[str, Any] | None = None) -> None:
    """Run `skilltide NAME`, with its output in the task's log. An option's value may be a list, or None for none."""
    line = _command_line(name, values, options or {})
    log.info("Running %s", shlex.join(line))
    worker = os.getppid()
    guard = subprocess.Popen(
        [sys.executable, "-I", "-c", _GUARD],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    assert guard.stdin
    with guard.stdin as lifeline:
        airflow_handler = signal.signal(signal.SIGTERM, lambda *_: lifeline.close())
        try:
            # Airflow would label every line of standard error, progress included, as an error.
            command = subprocess.Popen(
                line, env=_environment(), stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, process_group=guard.pid
            )
            while (status := command.poll()) is None:
                if os.getppid() != worker:  # Airflow will start this task again elsewhere.
                    lifeline.close()
                time.sleep(0.1)
        finally:
            signal.signal(signal.SIGTERM, airflow_handler)
    if status:
        raise RuntimeError(f"`skilltide {name}` ended with status {status}. Its message is above.")


def latest_run() -> dict[str, Any] | None:
    """The warehouse's record of the run begun last, or None if there has been none."""
    try:
        return _ask("status", (), {"last": 1})[0]
    except RuntimeError as error:
        if "Nothing has been published" in str(error):
            return None
        raise


def data_files(folder: Path) -> list[Path]:
    """The files that `skilltide run FOLDER` would read."""
    return [Path(row["file"]) for row in _ask("inspect", [str(folder)], {"files": True})]


def _ask(name: str, values: Sequence[str], options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The rows that a quick command prints."""
    line = _command_line(name, values, {**options, "format": "json"})
    done = subprocess.run(line, env=_environment(), capture_output=True)
    if done.returncode:
        raise RuntimeError(f"`skilltide {name}` failed: {done.stderr.decode(errors='replace')}")
    return list(map(json.loads, done.stdout.splitlines()))


def _command_line(name: str, values: Sequence[str], options: Mapping[str, Any]) -> list[str]:
    """Joined by `=` or placed after `--`, a value cannot be taken for an option."""
    flags = [
        f"--{option}" if value is True else f"--{option}={value}"
        for option, given in options.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None
    ]
    return [_program(), name, *flags, *(["--", *values] if values else [])]


def _program() -> str:
    beside = Path(__file__).resolve().parents[1] / ".venv/bin/skilltide"
    wanted = os.environ.get("SKILLTIDE_COMMAND") or (str(beside) if beside.exists() else "skilltide")
    if program := shutil.which(wanted):
        return program
    raise FileNotFoundError(f"The program {wanted} was not found. Set SKILLTIDE_COMMAND to the path of skilltide.")


def _environment() -> dict[str, str]:
    """Airflow's own variables hold its keys and its database's password, which the command has no use for."""
    inherited = {name: value for name, value in os.environ.items() if value and not name.startswith("AIRFLOW")}
    return {"SKILLTIDE_LOCK_WAIT_SECONDS": str(_LOCK_WAIT_SECONDS), "PYTHONUNBUFFERED": "1"} | inherited
