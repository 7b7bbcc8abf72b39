import json
from pathlib import Path

import pandas as pd
import pytest

import skilltide
from skilltide.extraction import extract
from skilltide_core.errors import SkilltideError

CASES = list(map(json.loads, Path(__file__).with_name("skill_cases.jsonl").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_known_cases(case):
    skills = set(extract(case["text"]).skill)
    assert set(case["has"]) <= skills
    assert not skills & set(case["lacks"])


def test_an_english_posting():
    text = "Requirements:\n- 3+ years of experience with Python and Docker.\n- Familiar with machine learning"
    assert {"Python", "Docker", "机器学习"} <= set(extract(text).skill)


def test_several_texts_keep_their_labels_and_missing_ones_have_no_skills():
    found = extract(pd.Series(["熟悉Java", None, "会用Excel和SQL"], index=["a", "b", "c"]))
    assert found[["id", "text"]].to_numpy().tolist() == [["a", "Java"], ["c", "Excel"], ["c", "SQL"]]
    assert extract(iter(["", "熟悉Java"])).id.tolist() == [1]
    assert list(extract([])) == ["id", *extract("")]


@pytest.mark.parametrize("texts", [pd.DataFrame({"description": ["熟悉Java"]}), b"Java", 7, ["Java", 7], __file__])
def test_what_is_not_text_is_refused(texts):
    with pytest.raises(SkilltideError):
        extract(texts)


def test_the_profile_tagger_reads_a_researchers_biography():
    text = "沈若兰，女，博士，南京大学教授。主持国家自然科学基金面上项目，在《化学学报》和ICML 2022发表论文。"
    found = skilltide.extract(text, model="profile")
    assert dict(zip(found["text"], found["type"], strict=True)) == {
        "沈若兰": "NAME",
        "博士": "EDU",
        "南京大学": "ORG",
        "教授": "TITLE",
        "国家自然科学基金面上项目": "PROJ",
        "化学学报": "JOUR",
        "ICML 2022": "CONF",
    }


def test_the_profile_tagger_reaches_its_score_on_resume_ner(shared_data):
    scores = skilltide.evaluate(shared_data / "ner/resume/test.char.bmes", model="profile").set_index("type")
    assert scores.loc["all, typed", "f1"] >= 0.945
