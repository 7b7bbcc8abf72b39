import shutil

import pytest

import skilltide
from skilltide import fictional


@pytest.fixture(scope="session")
def year(spark, tmp_path_factory):
    """A folder with a year of fictional postings, `year.csv`, and the `warehouse` that one run made of them."""
    folder = tmp_path_factory.mktemp("year")
    skilltide.run(fictional.write(fictional.postings(), folder / "year.csv"), warehouse=folder / "warehouse")
    return folder


@pytest.fixture
def warehouse(year, tmp_path):
    """A copy of that warehouse to change, under a name that is hard on globs and URIs."""
    return shutil.copytree(year / "warehouse", tmp_path / "仓库 [1] 100%")
