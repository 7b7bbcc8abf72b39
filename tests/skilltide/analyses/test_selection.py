from collections import Counter

import pytest

from ner.skills import load_skill_names
from skilltide.analyses import public
from skilltide.analyses.ranking import top_skills
from skilltide.analyses.selection import select
from skilltide_core.errors import SkilltideError
from tests.skilltide.markets import IT, MANUFACTURING, counted
from tests.skilltide.warehouses import publish


@pytest.mark.parametrize(
    ("filters", "passes"),
    [
        ({}, lambda p: True),
        ({"city": "深圳市"}, lambda p: p["city"] == "深圳"),
        ({"city": "Shenzhen，北京"}, lambda p: p["city"] in ("深圳", "北京")),
        ({"city": ["深圳", "廣州"], "any_city": True}, lambda p: {"深圳", "广州"} & set(p["cities"])),
        ({"city": "singapore", "any_city": True}, lambda p: "Singapore" in p["cities"]),
        ({"province": "广东省"}, lambda p: p["province"] == "广东"),
        ({"province": "北京市"}, lambda p: p["province"] == "北京"),
        ({"industry": "互联网"}, lambda p: p["industry"] == IT),
        (
            {"industry": MANUFACTURING, "predicted_industry": True},
            lambda p: MANUFACTURING in (p["industry"], p["industry_predicted"]),
        ),
        (
            {"source": "BOSS直聘", "occupation": "Data AI"},
            lambda p: (p["source"], p["occupation"]) == ("boss", "data_ai"),
        ),
        ({"occupation": "算法"}, lambda p: p["occupation"] == "data_ai"),
        ({"job_type": "实习", "month": 2025}, lambda p: p["job_type"] == "internship" and (p["month"] or "") > "2025"),
        ({"month": ["2024Q3", "2025年2月"]}, lambda p: p["month"] in ("2024-09", "2025-02")),
        ({"start": "2024-10", "end": "2025-1"}, lambda p: p["month"] in ("2024-12", "2025-01")),
        ({"start": "2024-10"}, lambda p: (p["month"] or "") >= "2024-10"),
        ({"start": "2024-10", "city": "北京"}, lambda p: (p["month"] or "") >= "2024-10" and p["city"] == "北京"),
        ({"month": 2024, "industry": IT}, lambda p: (p["month"] or "")[:4] == "2024" and p["industry"] == IT),
        ({"end": 2024}, lambda p: p["month"] in ("2024-09", "2024-12")),
    ],
)
def test_top_equals_a_recount(warehouse, postings, filters, passes):
    chosen = list(filter(passes, counted(postings)))
    asked = Counter(load_skill_names().resolve(term).name for posting in chosen for term in posting["skills"])
    top = public.top(limit=0, warehouse=warehouse, **filters)
    assert list(zip(top.skill, top.postings, strict=True)) == sorted(asked.items(), key=lambda s: (-s[1], s[0]))
    assert set(top.total_postings) == {len(chosen)}
    assert (top.share == top.postings / len(chosen)).all()
    assert (top.small == ((top.postings < 5) | (len(chosen) < 30))).all()


def test_a_skill_type_leaves_the_denominator_alone(warehouse, postings):
    soft = public.top(skill_type="Soft", warehouse=warehouse)
    assert set(soft.skill) == {"沟通能力", "团队合作"}
    assert set(soft.total_postings) == {len(counted(postings))}


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"city": "深镇"}, "Did you mean: 深圳"),
        ({"city": "广东"}, "--province"),
        ({"city": "南山区"}, "is a district.*\n.*深圳"),
        ({"city": "Singapore"}, "--any-city"),
        ({"city": "深圳' OR '1'='1"}, "Unknown city"),
        ({"city": ""}, "Unknown city"),
        ({"province": "深圳"}, "Unknown province"),
        ({"source": "leipin"}, "Did you mean: liepin"),
        ({"occupation": "sofware"}, "Did you mean: software"),
        ({"skill_type": "hard"}, "Known: tool"),
        ({"month": "2025-13"}, "not a period"),
        ({"start": "2025", "end": "2024"}, "later than"),
        ({"limit": -1}, "0 for all"),
    ],
)
def test_a_wrong_filter_says_how_to_mend_it(warehouse, filters, message):
    with pytest.raises(SkilltideError, match=message):
        public.top(warehouse=warehouse, **filters)


def test_a_misspelt_keyword_is_not_ignored(warehouse):
    with pytest.raises(TypeError, match="cty"):
        public.top(cty="深圳", warehouse=warehouse)


@pytest.mark.parametrize("filters", [{"city": "拉萨"}, {"month": "2019"}, {"month": "2024", "start": "2025"}])
def test_no_postings_gives_no_rows_but_the_same_columns(warehouse, filters):
    for analysis, skill in [("top", ()), ("longtail", ()), ("aliases", ())] + [
        (name, ("Java",)) for name in ("trend", "related", "premium", "examples")
    ]:
        empty = getattr(public, analysis)(*skill, warehouse=warehouse, **filters)
        assert empty.empty
        assert list(empty) == list(getattr(public, analysis)(*skill, warehouse=warehouse))


def test_a_selection_keeps_to_its_run_when_another_is_published(tmp_path):
    selection = select(warehouse=publish(tmp_path, [{"skills": ["Java"]}]))
    publish(tmp_path, [{"skills": ["Python"]}, {"skills": ["Python"]}])
    assert top_skills(selection).only("skill", "total_postings").rows == [("Java", 1)]
    assert list(public.top(warehouse=tmp_path).skill) == ["Python"]


def test_an_empty_folder_is_not_a_warehouse(tmp_path):
    with pytest.raises(SkilltideError, match="Nothing has been published"):
        public.top(warehouse=tmp_path)
