import pytest

from tests.skilltide.markets import mixed_market
from tests.skilltide.warehouses import publish


@pytest.fixture(scope="session")
def postings():
    return mixed_market()


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory, postings):
    return publish(tmp_path_factory.mktemp("mixed"), postings)
