import pytest
from pandas.testing import assert_frame_equal

from skilltide.analyses import public
from skilltide_core.warehouse.tables import LONG_TAIL
from tests.skilltide.markets import counted

EVERY_TYPE = "tool,expertise,soft,certificate,language"


@pytest.mark.parametrize(
    "asked", [{}, {"by": "city"}, {"by": "industry", "city": "深圳"}, {"by": "city_industry", "month": "2025-01"}]
)
def test_computed_statistics_equal_the_stored_ones(warehouse, asked):
    stored = public.longtail(warehouse=warehouse, **asked)
    assert list(stored) == [*LONG_TAIL.schema.names, "small"]
    assert len(stored) and stored.postings.is_monotonic_decreasing
    assert_frame_equal(stored, public.longtail(warehouse=warehouse, skill_type=EVERY_TYPE, **asked))


def test_with_any_city_a_posting_counts_in_each_of_its_cities(warehouse, postings):
    tail = public.longtail(by="city", city="深圳,北京", any_city=True, warehouse=warehouse).set_index("city")
    assert tail.postings.to_dict() == {
        city: sum(city in posting["cities"] for posting in counted(postings)) for city in ("深圳", "北京")
    }


def test_several_cities_are_pooled_unless_asked_for_by_city(warehouse, postings):
    [pooled] = public.longtail(city="深圳,北京", warehouse=warehouse).itertuples()
    assert pooled.mentions == sum(len(p["skills"]) for p in counted(postings) if p["city"] in ("深圳", "北京"))
