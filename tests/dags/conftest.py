import shutil
import sys

import pytest

from tests.dags.local_airflow import ROOT, LocalAirflow

# As Airflow does, so that the DAGs' own modules are found.
sys.path.append(str(ROOT / "dags"))


@pytest.fixture(scope="session")
def new_airflow(tmp_path_factory):
    """Makes an Airflow that has run nothing. Its database is built once, and copied."""
    if not (ROOT / ".venv-airflow").is_dir():
        pytest.fail("Airflow is not installed. Run: infra/airflow.sh install", pytrace=False)
    first = LocalAirflow(tmp_path_factory.mktemp("airflow"))
    prepared = first.command("version")
    assert prepared.returncode == 0, prepared.stdout

    def make(folder, **variables):
        airflow = LocalAirflow(folder, **variables)
        shutil.copytree(first.home, airflow.home, ignore=shutil.ignore_patterns("airflow.cfg"))
        return airflow

    return make
