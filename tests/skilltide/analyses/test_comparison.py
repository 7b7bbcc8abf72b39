import pytest

from skilltide.analyses import public
from skilltide_core.errors import SkilltideError
from tests.skilltide.markets import IT, MANUFACTURING, market
from tests.skilltide.warehouses import publish


def test_names_of_two_kinds_are_refused_as_such(warehouse):
    with pytest.raises(SkilltideError, match="not of one kind"):
        public.compare("北京", "互联网", warehouse=warehouse)


def test_a_difference_that_is_only_the_mix_vanishes_and_a_real_one_stays(tmp_path):
    def columns(draw, month):
        city = draw.choice(["深圳", "北京"])
        return {"city": city, "source": "tech" if draw.random() < (0.8 if city == "深圳" else 0.2) else "general"}

    def chances(posting):
        return {
            "Java": 0.5 if posting["source"] == "tech" else 0.05,
            "粤语": 0.2 if posting["city"] == "深圳" else 0.05,
        }

    warehouse = publish(tmp_path, market([None], 4000, chances, columns=columns))
    cantonese, java = public.compare("深圳市", "北京", warehouse=warehouse).itertuples()
    assert java.share_a - java.share_b > 0.2 and java.difference_low < 0 < java.difference_high
    assert cantonese.difference_low < 0.15 < cantonese.difference_high
    assert (java.fixed_quotient_a, cantonese.fixed_quotient_a) == pytest.approx((1, 1.6), abs=0.1)


def test_raw_location_quotients_equal_those_of_the_view(warehouse):
    compared = public.compare("深圳", "北京", month="2025-01", skill="java", warehouse=warehouse).iloc[0]
    view = public.sql(
        "FROM skills_by_city WHERE month = '2025-01' AND city = '深圳' AND skill = 'Java'", warehouse=warehouse
    ).iloc[0]
    for column in ("postings", "total_postings", "share", "location_quotient"):
        assert compared[f"{column}_a"] == pytest.approx(view[column])


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ((2024, "2025Q1"), ("2024-01..2024-12", "2025-01..2025-03")),
        (("互联网", "制造"), (IT, MANUFACTURING)),
        (("广东", "北京"), ("广东", "北京")),
        (("深圳,广州", "北京"), ("深圳,广州", "北京")),
        (("猎聘", "boss"), ("liepin", "boss")),
        (("software", "data_ai"), ("software", "data_ai")),
    ],
)
def test_the_kind_of_name_is_recognised(warehouse, typed, read):
    compared = public.compare(*typed, groups=True, warehouse=warehouse)
    assert (compared.a[0], compared.b[0]) == read
    assert compared.difference.abs().is_monotonic_decreasing


@pytest.mark.parametrize(
    ("typed", "message"),
    [(("深圳", "北惊"), "Did you mean: 北京"), (("Java", "Rust"), "trend"), (("深圳", "拉萨"), "No posting .* 拉萨")],
)
def test_what_cannot_be_compared_is_refused(warehouse, typed, message):
    with pytest.raises(SkilltideError, match=message):
        public.compare(*typed, warehouse=warehouse)


def test_with_no_source_in_common_there_is_no_fixed_share(tmp_path):
    postings = [{"month": "2024-01", "source": "a", "skills": ["Java"]}, {"month": "2025-01", "source": "b"}]
    compared = public.compare("2024", "2025", warehouse=publish(tmp_path, postings))
    assert (compared.share_a[0], compared.share_b[0], compared.small[0]) == (1, 0, True)
    assert compared[["fixed_share_a", "difference"]].isna().all(axis=None)
