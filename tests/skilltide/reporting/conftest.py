import pytest

import skilltide
from tests.skilltide.markets import mixed_market
from tests.skilltide.warehouses import publish


@pytest.fixture(scope="session")
def market(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("reported"), mixed_market(900))


@pytest.fixture(scope="session")
def market_report(tmp_path_factory, market):
    return skilltide.report(tmp_path_factory.mktemp("report") / "report.html", warehouse=market)
