import json

import pytest

import skilltide
from ner.labels import read_labels

DOUBTFUL = "负责窑炉砌筑、釉面研磨、坯体修整及模具翻制，跟进烧成曲线校核，电话13812345678"
POSTINGS = {
    "sure": "熟悉Java、Python和MySQL",
    "doubtful": f"<p>{DOUBTFUL}</p>",
    "near copy": f"{DOUBTFUL}\n熟悉Excel",
    "empty": "",
}


@pytest.fixture
def postings(tmp_path):
    rows = ({"id": key, "description": text} for key, text in POSTINGS.items())
    (tmp_path / "postings.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "postings.jsonl"


def test_the_least_sure_come_first_without_near_copies_markup_or_contacts(postings):
    chosen = skilltide.review(postings)
    assert chosen["id"].tolist() == ["doubtful", "sure"]
    assert "13812345678" not in chosen["description"][0] and "<p>" not in chosen["description"][0]
    assert chosen["spans"][1] == [(2, 6, "tool"), (7, 13, "tool"), (14, 19, "tool")]


@pytest.mark.parametrize("tool", ["skilltide", "doccano"])
def test_what_was_corrected_is_not_offered_again(postings, tmp_path, tool):
    skilltide.review(postings, tmp_path / "first.jsonl", to=tool, top=2)
    assert len(read_labels(tmp_path / "first.jsonl")) == 2
    assert skilltide.review(postings, labelled=tmp_path / "first.jsonl")["id"].tolist() == ["near copy"]


def test_corrections_are_never_overwritten(command, postings, tmp_path):
    arguments = ("review", "--input", postings, "--output", tmp_path / "tasks.json", "--to", "label-studio")
    command(*arguments)
    assert len(json.loads((tmp_path / "tasks.json").read_text())) == 2
    with pytest.raises(skilltide.SkilltideError, match="may hold corrections"):
        skilltide.review(postings, tmp_path / "tasks.json")
