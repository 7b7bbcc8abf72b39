from collections import Counter
from fractions import Fraction
from itertools import accumulate
from math import ceil, comb, log, log2
from statistics import linear_regression

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.warehouse.long_tail import tail_statistics
from skilltide_core.warehouse.tables import TAIL_STATISTICS


@given(st.lists(st.integers(1, 6) | st.integers(1, 900), min_size=2, max_size=130))
def test_statistics_equal_their_textbook_definitions(counts):
    counts.sort(reverse=True)
    n, total, once, twice = len(counts), sum(counts), counts.count(1), counts.count(2)
    seen = sum(1 - Fraction(comb(total - c, 1000), comb(total, 1000)) for c in counts) if total >= 1000 else None
    expected = {
        "mentions": total,
        "distinct_skills": n,
        "singleton_share": once / n,
        "rare_share": sum(c < 5 for c in counts) / n,
        "top1_share": sum(counts[: ceil(Fraction(n, 100))]) / total,
        "top20_share": sum(counts[: ceil(Fraction(n, 5))]) / total,
        "skills_for_80": next(i for i, held in enumerate(accumulate(counts), 1) if held * 5 >= total * 4),
        "gini": sum(abs(a - b) for a in counts for b in counts) / (2 * n * total),
        "entropy": -sum(c / total * log2(c / total) for c in counts),
        "zipf_exponent": -linear_regression([log(i + 1) for i in range(n)], list(map(log, counts))).slope,
        "chao1": n + once * (once - 1) / (2 * (twice + 1)),
        "rarefied_skills": None if seen is None else pytest.approx(float(seen), abs=1e-3),
    }
    found = tail_statistics(Counter(counts))
    assert list(found) == [field.name for field in TAIL_STATISTICS]
    assert found.pop("rarefied_skills") == expected.pop("rarefied_skills")
    assert found == pytest.approx(expected, abs=1e-8)


def test_no_skill_and_one_skill_leave_undefined_figures_unknown():
    assert tail_statistics({}) == {"mentions": 0, "distinct_skills": 0}
    alone = tail_statistics({7: 1})
    assert (alone["gini"], alone["entropy"], alone["zipf_exponent"], alone["rarefied_skills"]) == (0, 0, None, None)
