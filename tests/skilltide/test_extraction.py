import json
from pathlib import Path

import pandas as pd
import pytest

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


@pytest.mark.parametrize("texts", [pd.DataFrame({"description": ["熟悉Java"]}), b"Java", 7, ["Java", 7]])
def test_what_is_not_text_is_refused(texts):
    with pytest.raises(SkilltideError):
        extract(texts)
