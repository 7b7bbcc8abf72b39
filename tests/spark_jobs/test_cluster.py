"""The same jobs on a standalone cluster on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import ExitStack, suppress
from pathlib import Path

import pyspark
import pytest

from ner.tagging import model_folder
from skilltide_core.settings import Settings
from skilltide_core.warehouse.tables import OBSERVATIONS
from skilltide_core.warehouse.warehouse import Warehouse
from spark_jobs.java import java_home
from spark_jobs.session import properties
from tests.spark_jobs.tables import contents


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def kill(daemon):
    with suppress(ProcessLookupError):
        os.killpg(daemon.pid, signal.SIGKILL)
    daemon.wait()


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def cluster(tmp_path):
    """The master's URL, and its two workers."""
    home, port = Path(pyspark.__file__).parent, free_port()
    environment = os.environ | {"SPARK_HOME": str(home), "JAVA_HOME": str(java_home()), "SPARK_LOCAL_IP": "127.0.0.1"}
    with ExitStack() as stack:

        def start(name, role, *arguments):
            log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1", *arguments]
            options = {"SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false"}
            daemon = subprocess.Popen(
                command, env=environment | options, stdout=log, stderr=log, start_new_session=True
            )
            stack.callback(kill, daemon)
            return daemon

        start("master", "master.Master", "--port", str(port), "--webui-port", "0")
        wait_for(lambda: "ALIVE" in (tmp_path / "master.log").read_text())
        url, sizes = f"spark://127.0.0.1:{port}", ("--cores", "1", "--memory", "2g", "--webui-port", "0")
        workers = [start(name, "worker.Worker", *sizes, "--work-dir", tmp_path / name, url) for name in ("one", "two")]
        wait_for(lambda: (tmp_path / "master.log").read_text().count("Registering worker") == 2)
        yield url, workers


def test_a_cluster_that_loses_a_worker_gives_the_tables_of_local_mode(cluster, year, tmp_path):
    url, workers = cluster
    # The executors' Python has our dependencies but not our code, and the model is not where they could find it.
    venv.create(tmp_path / "bare")
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "bare"}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = tmp_path / "bare/bin/python"
    assert subprocess.run([python, "-I", "-c", "import ner"], capture_output=True).returncode
    shutil.copytree(model_folder(None), tmp_path / "model")
    environment = os.environ | {
        "PYSPARK_PYTHON": str(python),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SKILLTIDE_SPARK": "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
    }
    command = [Path(sys.executable).with_name("skilltide"), "run", year / "year.csv", "--model", "model"]
    warehouse = Warehouse(tmp_path / "warehouse")
    with subprocess.Popen([*command, "--master", url], cwd=tmp_path, env=environment) as run:
        # The texts to be tagged are the first scratch files with no partition that Python writes.
        wait_for(lambda: any(warehouse.scratch.glob(f"*/{'?' * 32}.parquet")) or run.poll() is not None)
        assert warehouse.stored(OBSERVATIONS).files()
        assert any((tmp_path / "one").glob("app-*"))
        kill(workers[0])
    assert run.returncode == 0
    assert contents(warehouse.folder) == contents(year / "warehouse")


def test_gpus_are_requested_only_of_a_cluster_and_only_for_cuda():
    def requests(master, device):
        return "spark.task.resource.gpu.amount" in properties(Settings(master=master, device=device))

    assert requests("spark://127.0.0.1:7077", "cuda")
    assert not requests("spark://127.0.0.1:7077", "auto")
    assert not requests("local[*]", "cuda")
