import numpy as np
import pytest

from skilltide.analyses import public
from skilltide.analyses.smoothing import forecast_shares, forecast_totals
from skilltide_core.errors import SkilltideError
from tests.skilltide.markets import MONTHS, market
from tests.skilltide.warehouses import publish


def test_a_planted_trend_is_forecast_within_its_interval_despite_a_gap_and_a_stray(tmp_path):
    months = [month for month in MONTHS[8:] if month != "2024-06"]
    postings = market(months, 400, lambda posting: {"Rust": 0.03 * (MONTHS.index(posting["month"]) - 6), "Java": 0.3})
    warehouse = publish(tmp_path, [*postings, {"month": "2025-06"}])
    rust, java = (public.forecast(skill, warehouse=warehouse) for skill in ("Rust", "Java"))
    assert list(rust.month) == ["2025-01", "2025-02", "2025-03"]
    assert ((rust.low < [0.54, 0.57, 0.6]) & (rust.high > [0.54, 0.57, 0.6])).all()
    assert (rust.backtest_error < rust.naive_error).all()
    assert ((java.low < 0.3) & (java.high > 0.3) & (java.high - java.low < 0.15)).all()
    counts = public.forecast("Java", months=1, measure="postings", warehouse=warehouse).iloc[0]
    assert counts.low < 120 < counts.high and counts.total_postings == 1200


def test_the_seasons_of_all_postings_are_learnt():
    totals = np.tile([500.0, *[1000] * 11], 4)
    january, february = forecast_totals(totals, 2)
    assert january < 0.7 * february


def test_a_jump_in_the_crawl_is_followed():
    assert forecast_totals(np.array([1000.0] * 15 + [3000] * 5), 1)[0] == pytest.approx(3000, rel=0.15)


def test_a_falling_share_stops_at_zero():
    assert forecast_shares(np.arange(80.0, 0, -10)[None], np.full(8, 100.0), 4)[0] == pytest.approx([0] * 4, abs=1e-9)


@pytest.mark.parametrize(
    ("asked", "message"),
    [({"start": "2025"}, "needs 3 full months"), ({"city": "拉萨"}, "have 0"), ({"months": 0}, "1 to 12")],
)
def test_a_forecast_without_grounds_is_refused(warehouse, asked, message):
    with pytest.raises(SkilltideError, match=message):
        public.forecast("Java", warehouse=warehouse, **asked)
