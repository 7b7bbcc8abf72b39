"""What can be known of the Compose file and the image without a Docker engine."""

import configparser
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
FILE = ROOT / "infra" / "compose.yaml"
SERVICES = yaml.safe_load(FILE.read_bytes())["services"]


@pytest.fixture
def compose_config():
    programs = [one for one in (["docker-compose"], ["docker", "compose"]) if shutil.which(one[0])]
    working = [one for one in programs if not subprocess.run([*one, "version"], capture_output=True).returncode]
    if not working:
        pytest.skip("Docker Compose is not installed")

    def run(password):
        line = [*working[0], "--file", FILE, "config", "--format", "json"]
        return subprocess.run(line, env=os.environ | {"MONGO_PASSWORD": password}, capture_output=True, text=True)

    return run


def test_compose_accepts_the_file_only_with_a_password(compose_config):
    refused, accepted = compose_config(""), compose_config("chosen")
    assert refused.returncode
    assert "MONGO_PASSWORD" in refused.stderr
    assert accepted.returncode == 0, accepted.stderr
    assert ":chosen@mongo/" in json.loads(accepted.stdout)["services"]["airflow"]["environment"]["SKILLTIDE_MONGO"]


def test_ports_are_published_on_loopback_and_sparks_own_is_not():
    ports = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert {(port.split(":")[0], port.split(":")[-1]) for port in ports} == {
        ("127.0.0.1", "27017"),
        ("127.0.0.1", "8080"),
    }


def test_no_password_has_a_default():
    assert SERVICES["mongo"]["environment"]["MONGO_INITDB_ROOT_PASSWORD"].startswith("${MONGO_PASSWORD:?")
    assert ":${MONGO_PASSWORD:?}@" in SERVICES["airflow"]["environment"]["SKILLTIDE_MONGO"]


def test_executors_see_the_warehouse_where_the_driver_does():
    warehouse = Path(SERVICES["airflow"]["environment"]["SKILLTIDE_WAREHOUSE"])
    shared = set(SERVICES["airflow"]["volumes"]) & set(SERVICES["spark-worker"]["volumes"])
    assert f"data:{warehouse.parent}" in shared


def test_every_package_reaches_the_image_and_nothing_else_by_default():
    everything, *rules = (line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#")
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    patterns = setup["options.packages.find"]["include"].split()
    packages = {file.parent.name for pattern in patterns for file in ROOT.glob(f"{pattern}/__init__.py")}
    assert everything == "*"
    assert {f"!{name}/" for name in (*packages, "dags")} == {rule for rule in rules if rule[0] + rule[-1] == "!/"}
