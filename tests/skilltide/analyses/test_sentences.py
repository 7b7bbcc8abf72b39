from hypothesis import given
from hypothesis import strategies as st

from skilltide.analyses import public, sentences
from skilltide.analyses.sentences import sentence_around
from tests.skilltide.warehouses import publish


def test_examples_are_the_tagged_sentences_of_the_newest_postings_of_varied_employers(tmp_path):
    postings = [
        {"month": "2024-01", "company": "a", "description": "😀双休。精通Node.js与js，优先；带薪", "skills": ["js"]},
        {
            "month": "2024-02",
            "company": "b",
            "description": "Remote. You write JavaScript. Apply",
            "skills": ["JavaScript"],
        },
        {"month": "2023-01", "company": "b", "skills": ["js"]},
        {"month": "2025-01", "company": "c", "skills": ["js"], "duplicate_of": "p0000000"},
        {"company": "d", "description": "要求\n熟悉Java\n熟悉js", "skills": ["Java", "js"]},
    ]
    examples = public.examples("javascript", warehouse=publish(tmp_path, postings), limit=3)
    assert list(examples.sentence) == ["You write JavaScript", "精通Node.js与js，优先", "熟悉js"]
    assert list(examples.company) == ["b", "a", "d"]


def test_reading_the_latest_months_first_changes_no_example(warehouse, monkeypatch):
    asked = ["沟通能力", "PyTorch", "ai_skills", "Java"]
    every_month = public.examples(asked, limit=2, warehouse=warehouse)
    for latest in (1, 100):
        monkeypatch.setattr(sentences, "_LATEST_POSTINGS", latest)
        assert public.examples(asked, limit=2, warehouse=warehouse).equals(every_month)
    assert len(every_month) == 8


def test_a_groups_example_shows_which_member_was_asked_for(warehouse):
    assert set(public.examples("ai_skills", limit=30, warehouse=warehouse).term) == {"PyTorch", "机器学习"}


@given(st.text("a 。\n.", max_size=200), st.text("a 。\n.", max_size=200))
def test_a_sentence_holds_its_term_and_is_short(before, after):
    sentence = sentence_around(f"{before}Java{after}", len(before), len(before) + 4)
    assert "Java" in sentence and len(sentence) <= 126 and not {"。", "\n"} & set(sentence)
