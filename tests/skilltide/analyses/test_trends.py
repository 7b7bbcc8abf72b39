import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from statsmodels.stats.proportion import proportion_confint

from skilltide.analyses import public
from skilltide.analyses.fixed_mix import fixed_mix_shares
from skilltide.analyses.inference import wilson_interval
from tests.skilltide.markets import MONTHS, counted, market
from tests.skilltide.warehouses import publish


def test_shares_equal_a_recount_and_gaps_stay_gaps(warehouse, postings):
    trend = public.trend("java", warehouse=warehouse).set_index("month")
    assert list(trend.index) == ["2024-09", "2024-10", "2024-11", "2024-12", "2025-01", "2025-02"]
    assert trend.loc[["2024-10", "2024-11"], "postings":].isna().all(axis=None)
    for month, row in trend.dropna().iterrows():
        asks = ["java" in posting["skills"] for posting in counted(postings) if posting["month"] == month]
        assert (row.postings, row.total_postings) == (sum(asks), len(asks))
        assert (row.share_low, row.share_high) == pytest.approx(
            proportion_confint(sum(asks), len(asks), method="wilson")
        )


def test_quarters_and_years_pool_their_months(warehouse):
    months = public.trend(["java", "ai_skills"], warehouse=warehouse).groupby("skill").postings.sum()
    for period, names in (("quarter", ["2024-Q3", "2024-Q4", "2025-Q1"]), ("year", ["2024", "2025"])):
        pooled = public.trend(["java", "ai_skills"], period=period, warehouse=warehouse)
        assert list(pooled[period]) == names * 2
        assert pooled.groupby("skill").postings.sum().to_dict() == months.to_dict()


def test_a_new_board_moves_the_raw_share_but_not_the_fixed_one(tmp_path):
    postings = market(
        MONTHS[:4],
        1500,
        lambda posting: {"Java": 0.36 if posting["source"] == "old" else 0.01},
        columns=lambda draw, month: {"source": "new" if month > MONTHS[1] and draw.random() < 0.8 else "old"},
    )
    trend = public.trend("Java", warehouse=publish(tmp_path, postings))
    assert trend.share[2] < trend.share[1] / 3
    assert list(trend.fixed_share) == pytest.approx([0.6 * 0.36 + 0.4 * 0.01] * 4, abs=0.05)


def test_a_month_that_shares_no_source_with_the_rest_has_no_fixed_share():
    shares = fixed_mix_shares(np.array([[30.0, 40, 0], [0, 0, 5]]), np.array([[100.0, 100, 0], [0, 0, 100]]))
    assert shares.share == pytest.approx([0.3, 0.4, np.nan], nan_ok=True)


def test_intervals_cover_a_planted_trend_while_strata_come_and_go():
    random = np.random.default_rng(0)
    totals = np.zeros((4, 10))
    totals[0, :5], totals[1, 3:], totals[2, 6:], totals[3, ::3] = 300, 150, 900, 40
    chance = 1 / (1 + np.exp(-(np.array([[-0.5], [-2], [-3.5], [0]]) + np.linspace(0, 1, 10))))
    truth = totals.sum(axis=1) / totals.sum() @ chance
    covered = []
    for _ in range(200):
        low, high = wilson_interval(*fixed_mix_shares(random.binomial(totals.astype(int), chance), totals))
        covered.append((low <= truth) & (truth <= high))
    assert 0.93 < np.mean(covered) < 0.97


@given(arrays(float, (3, 5), elements=st.floats(0, 1)), st.lists(st.integers(1, 10**5), min_size=3, max_size=3))
def test_under_a_constant_mix_the_fixed_share_is_the_raw_one(shares, sizes):
    totals = np.repeat(np.array(sizes, float)[:, None], 5, axis=1)
    asking = np.round(shares * totals)
    assert fixed_mix_shares(asking, totals).share == pytest.approx(asking.sum(axis=0) / totals.sum(axis=0))


@given(
    arrays(float, (4, 4), elements=st.floats(0, 1)), arrays(float, (4, 4), elements=st.sampled_from([0, 1, 7, 10**5]))
)
def test_a_fixed_share_always_lies_in_its_interval(shares, totals):
    fixed = fixed_mix_shares(np.round(shares * totals), totals)
    low, high = wilson_interval(*fixed)
    known = ~np.isnan(fixed.share)
    assert known.any() == totals.any()
    assert ((low >= 0) & (low <= fixed.share) & (fixed.share <= high) & (high <= 1))[known].all()
