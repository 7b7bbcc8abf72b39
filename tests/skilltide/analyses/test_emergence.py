import math
import random
from functools import cache

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from skilltide.analyses import public
from skilltide.analyses.inference import q_values
from skilltide_core.errors import SkilltideError
from tests.skilltide.markets import MONTHS, market
from tests.skilltide.warehouses import publish

YEAR = MONTHS[12:]
STEADY = {f"zq{number}xv": 0.3 / (1 + number / 2) for number in range(30)}


@pytest.mark.parametrize("employers", [1, 40, 2000])
def test_planted_changes_are_found_and_measured(tmp_path, employers):
    def chances(posting):
        recent = posting["month"] >= "2024-10"
        return STEADY | {"Rust": 0.15 if recent else 0.05, "PHP": 0.04 if recent else 0.15, "zorblax": 0.05 * recent}

    postings = market(YEAR, 300, chances, columns=lambda draw, month: {"company": f"c{draw.randrange(employers)}"})
    found = public.emerging(warehouse=publish(tmp_path, postings))
    assert list(zip(found.skill, found.status, found.in_table, strict=True)) == [
        ("zorblax", "new", False),
        ("Rust", "rising", True),
        ("PHP", "falling", True),
    ]
    assert (abs(found.difference - [0.05, 0.1, -0.11]) < found.difference_high - found.difference_low).all()
    assert (found.first_month[0], found.total_postings_before[0], found.total_postings_recent[0]) == (
        "2024-10",
        2700,
        900,
    )


def a_new_board(seed):
    return market(
        YEAR,
        250,
        lambda posting: STEADY if posting["source"] == "old" else {"Excel": 0.5},
        seed,
        lambda draw, month: {"source": "new" if draw.random() < (0.7 if month >= "2024-10" else 0.05) else "old"},
    )


def employers_that_come_and_go(seed):
    """Each posts for two months, a few of them a lot, and always asks for the same skills."""
    habits = cache(lambda company: {s: random.Random(f"{seed}{company}{s}").random() < p for s, p in STEADY.items()})

    def columns(draw, month):
        return {"company": f"{(int(month[5:]) + draw.randrange(2)) // 2}-{int(draw.paretovariate(0.5))}"}

    return market(YEAR, 250, lambda posting: habits(posting["company"]), seed, columns)


def months_that_swing(seed):
    """As when each month is crawled with other search words."""
    swing = cache(lambda month, skill: math.exp(random.Random(f"{seed}{month}{skill}").gauss(0, 0.5)))
    return market(YEAR, 400, lambda posting: {s: p * swing(posting["month"], s) for s, p in STEADY.items()}, seed)


def one_employers_burst(seed):
    burst = [{"month": month, "company": "big", "skills": ["zorblax", "zq1xv"]} for month in YEAR[-3:] * 100]
    return market(YEAR, 250, lambda posting: STEADY, seed) + burst


@pytest.mark.parametrize("generate", [a_new_board, employers_that_come_and_go, months_that_swing, one_employers_burst])
def test_a_market_without_change_yields_no_discoveries(tmp_path, generate):
    assert public.emerging(warehouse=publish(tmp_path, generate(0))).empty


def test_a_rise_that_gathers_speed_is_not_taken_for_noise(tmp_path):
    rise = {"2024-10": 0.06, "2024-11": 0.15, "2024-12": 0.4}
    postings = market(YEAR[6:], 400, lambda posting: STEADY | {"Rust": rise.get(posting["month"], 0.03)})
    assert list(public.emerging(warehouse=publish(tmp_path, postings)).skill) == ["Rust"]


def test_a_steady_rise_is_found_and_windows_can_be_named(tmp_path):
    postings = market(YEAR, 400, lambda posting: STEADY | {"PyTorch": 0.02 * int(posting["month"][5:])})
    warehouse = publish(tmp_path, [*postings, {"month": "2025-06"}])
    assert public.emerging(warehouse=warehouse)[["skill", "recent"]].values.tolist() == [
        ["PyTorch", "2024-10..2024-12"]
    ]
    halves = public.emerging(before="2024H1", recent="2024H2", groups=True, warehouse=warehouse).set_index("skill")
    assert halves.difference_low["ai_skills"] < 0.12 < halves.difference_high["ai_skills"]
    assert public.emerging(status="falling", warehouse=warehouse).empty


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"month": "2025-01"}, "cover 2025-01"),
        ({"recent": "2030"}, "cover 2024-09..2025-02"),
        ({"before": "2025", "recent": "2024"}, "must end before"),
        ({"city": "拉萨"}, "no dates"),
        ({"fdr": 5}, "between 0 and 1"),
    ],
)
def test_windows_that_cannot_be_compared_are_refused(warehouse, asked, message):
    with pytest.raises(SkilltideError, match=message):
        public.emerging(warehouse=warehouse, **asked)


@pytest.mark.parametrize("sources", ["aa", "ab"])
def test_too_few_postings_yield_no_discoveries(tmp_path, sources):
    postings = [{"month": month, "source": s, "skills": ["Java"]} for month, s in zip(YEAR, sources, strict=False)]
    assert public.emerging(warehouse=publish(tmp_path, postings)).empty


def test_q_values_equal_those_of_statsmodels():
    p_values = np.random.default_rng(0).random(200) ** 4
    assert q_values(p_values) == pytest.approx(multipletests(p_values, method="fdr_by")[1])
