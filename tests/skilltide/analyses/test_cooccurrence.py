import pytest

from skilltide.analyses import public
from tests.skilltide.markets import counted


def test_lift_equals_a_recount_and_finds_the_planted_pair(warehouse, postings):
    asks = [set(posting["skills"]) for posting in counted(postings) if posting["city"] == "深圳"]
    java, spring, both = (sum(wanted <= a for a in asks) for wanted in ({"java"}, {"Spring"}, {"java", "Spring"}))
    related = public.related("java", city="深圳", warehouse=warehouse)
    first = related.iloc[0]
    assert (first.skill, first.postings, first.total_postings, first.overall_postings) == ("Spring", both, java, spring)
    assert first.lift == pytest.approx(both * len(asks) / (java * spring))
    assert related.lift.is_monotonic_decreasing and related.postings.min() >= 5


def test_a_group_is_not_related_to_its_own_members(warehouse):
    skills = set(public.related("ai_skills", limit=0, warehouse=warehouse).skill)
    assert "Java" in skills and not skills & {"PyTorch", "机器学习"}
