import re
from collections import defaultdict
from pathlib import Path

from ner.skills import TYPES, Skill, fold_term, load_skill_names
from ner.skills.spelling import key_of, keys_of
from ner.skills.table import read_data, shipped_index, shipped_spellings

SKILLS = [Skill(*row[:4]) for row in read_data("skills_*.csv")]
CATEGORIES = {skill.category for skill in SKILLS}


def test_there_are_five_thousand_whole_rows():
    assert len({skill.name for skill in SKILLS}) == len(SKILLS) >= 5000
    assert [skill for skill in SKILLS if not all(cell and cell == cell.strip() for cell in skill)] == []
    assert {skill.type for skill in SKILLS} == set(TYPES)
    assert [skill for skill in SKILLS if re.search("[\u3400-\u9fff]", skill.english)] == []


def test_the_categories_are_those_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs" / "skills.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `skills_\w+\.csv` \| (.*) \|$", manual, re.MULTILINE)
    assert {category for row in rows for category in row.split(", ")} == CATEGORIES


def test_no_spelling_is_claimed_twice():
    claims = defaultdict(set)
    for spelling, span_type, skill in shipped_spellings():
        claims[key_of(fold_term(spelling)), span_type].add(skill.name)
    assert {key: names for key, names in claims.items() if len(names) > 1} == {}
    assert [key for key in shipped_index().excluded_keys if (key, None) in claims] == []


def test_every_spelling_is_tidy_enough_to_be_keyed_in_bulk():
    spellings = [spelling for spelling, _, _ in shipped_spellings()]
    assert keys_of(spellings) == [key_of(fold_term(spelling)) for spelling in spellings]
    assert all(keys_of(spellings))


def test_a_name_resolves_to_itself_whatever_the_span_type():
    names = load_skill_names()
    assert [skill for skill in SKILLS for kind in (None, *TYPES) if names.resolve(skill.name, kind) != skill] == []


def test_affixes_apply_to_real_types_and_categories():
    for place, applies_to, affixes in read_data("affixes.csv"):
        assert place in ("start", "inside", "end")
        assert set(applies_to.split("|")) <= {*TYPES, *CATEGORIES, "latin_tool"}
        assert all(affix and affix == fold_term(affix) for affix in affixes.split("|"))
