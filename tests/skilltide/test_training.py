import json

import pytest

import skilltide
from ner.labels import read_labels

NAMES = [first + last for first in "赵钱孙李周吴郑王" for last in "伟芳娜敏静丽强磊"]


@pytest.fixture
def labels(tmp_path):
    rows = ({"description": f"请联系{name}老师", "spans": [[3, 5, "person"]]} for name in NAMES)
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "labels.jsonl"


def test_python_trains_scores_and_extracts(labels, tmp_path):
    assert skilltide.check_labels([labels, labels]).to_dict("records") == [{"type": "person", "spans": 128}]
    scores = skilltide.train(labels, tmp_path / "model", dev=labels, model="crf", without="words, pos")
    assert scores.equals(skilltide.evaluate(labels, model=tmp_path / "model"))
    assert scores.set_index("type").loc["person", "f1"] == 1
    assert skilltide.extract("请联系陈静老师", model=tmp_path / "model")["text"].tolist() == ["陈静"]


def test_cross_validation_scores_each_text_once_with_a_model_that_never_saw_it(labels, monkeypatch):
    from ner.training import recipes

    splits, train = [], recipes.train
    monkeypatch.setattr(recipes, "train", lambda *given: splits.append(given[1:3]) or train(*given))
    scores = skilltide.cross_validate([labels, labels], 3, model="crf")
    assert scores["fold"].tolist() == ["1", "2", "3", "mean", "sd"]
    assert scores["f1"].tolist() == [1, 1, 1, 1, 0]
    assert sorted(text for _, held in splits for text in held) == sorted(read_labels(labels) * 2)
    assert not any(text in learnt for learnt, held in splits for text in held)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"model": "svm"}, "no method called svm"),
        ({"model": "tri-training"}, "--unlabelled FILE"),
        ({"epochs": 0}, "number of epochs"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_written(labels, tmp_path, choices, message):
    with pytest.raises(skilltide.SkilltideError, match=message):
        skilltide.train(labels, tmp_path / "model", **choices)
    assert not (tmp_path / "model").exists()


def test_only_mentions_of_skill_types_are_named_by_the_skill_table(tmp_path):
    row = {"description": "在Oracle用k8s", "spans": [[1, 7, "employer"], [8, 11, "tool"]]}
    rows = (row | {"description": f"{row['description']}帮{name}"} for name in NAMES)
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    skilltide.train(tmp_path / "labels.jsonl", tmp_path / "model", model="crf")
    found = skilltide.extract("在Oracle用k8s帮赵伟", model=tmp_path / "model")
    assert found[["type", "skill"]].to_numpy().tolist() == [["employer", "Oracle"], ["tool", "Kubernetes"]]
