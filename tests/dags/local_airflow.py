"""Airflow as `infra/airflow.sh` runs it, with its state in a test's folder."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import psutil

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "infra" / "airflow.sh"


def wait_for(find, seconds=600):
    """What `find` returns once that is true. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)
    return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class LocalAirflow:
    def __init__(self, folder, **variables):
        self.folder, self.home = folder, folder / "airflow"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.variables = {"AIRFLOW_HOME": self.home, "AIRFLOW_PORT": self.port} | variables
        self.token = None

    def _options(self, **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "SKILLTIDE"))}
        chosen = self.variables | {"AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": 0} | variables
        environment = inherited | {name: str(value) for name, value in chosen.items()}
        return {"cwd": self.folder, "env": environment, "stdout": subprocess.PIPE, "encoding": "utf-8"}

    def command(self, *arguments, **variables):
        return subprocess.run([SCRIPT, *arguments], stderr=subprocess.STDOUT, **self._options(**variables))

    @contextmanager
    def started(self):
        with subprocess.Popen([SCRIPT, "start"], **self._options()) as self.process:
            try:
                assert f"http://127.0.0.1:{self.port}" in self.process.stdout.readline()
                file = Path(self.process.stdout.readline().partition(" is in ")[2].strip())
                self.password = json.loads(file.read_text())["admin"]
                self.token = self.log_in(self.password)
                wait_for(lambda: self.ask("dags")["total_entries"] >= 3)
                yield self
            finally:
                self.process.terminate()

    def log_in(self, password):
        return self.ask("/auth/token", {"username": "admin", "password": password})["access_token"]

    def ask(self, path, body=None, method=None):
        """Calls the REST API."""
        assert self.process.poll() is None, "Airflow has stopped"
        url = f"http://127.0.0.1:{self.port}{'' if path.startswith('/') else '/api/v2/'}{path}"
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        request = Request(url, body and json.dumps(body).encode(), headers, method=method)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def unpause(self, dag):
        self.ask(f"dags/{dag}", {"is_paused": False}, "PATCH")

    def trigger(self, dag, **parameters):
        """Returns the run's path in the API."""
        return self.path_of(self.ask(f"dags/{dag}/dagRuns", {"logical_date": None, "conf": parameters}))

    def path_of(self, run):
        return f"dags/{run['dag_id']}/dagRuns/{quote(run['dag_run_id'])}"

    def outcome(self, run):
        wait_for(lambda: self.ask(run)["state"] in ("success", "failed"))
        return self.ask(run)["state"]

    def states(self, run, task):
        """One for each mapped instance of the task, in order."""
        instances = self.ask(f"{run}/taskInstances?order_by=map_index")["task_instances"]
        return [instance["state"] for instance in instances if instance["task_id"] == task]
