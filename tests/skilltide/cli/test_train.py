import json


def test_a_model_with_its_own_labels_is_trained_scored_and_used(command, tmp_path):
    names = [first + last for first in "赵钱孙李周吴郑王" for last in "伟芳娜敏静丽强磊"]
    for file, some in (("train.jsonl", names[1::2] + names[2::4]), ("dev.jsonl", names[::4])):
        rows = ({"description": f"请联系{name}老师", "spans": [[3, 5, "person"]]} for name in some)
        (tmp_path / file).write_text("\n".join(map(json.dumps, rows)))
    arguments = ("--train", "train.jsonl", "--dev", "dev.jsonl", "--output", "people", "--format", "json")
    scores = json.loads(command("train", *arguments, cwd=tmp_path).stdout)
    assert scores["f1"] == scores["types"]["person"]["f1"] == 1
    found = json.loads(command("extract", "请联系赵伟老师", "--model", tmp_path / "people", "--format", "json").stdout)
    assert (found["skill"], found["type"]) == ("赵伟", "person")


def test_an_output_that_cannot_be_used_is_refused_before_the_folds_are_trained(command, tmp_path):
    rows = ({"description": f"请联系{name}老师", "spans": [[3, 5, "person"]]} for name in ("赵伟", "钱芳"))
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = command("train", "--train", "train.jsonl", "--folds", 2, "--output", ".", cwd=tmp_path)
    assert "not a model" in done.stderr and "Fold 1" not in done.stderr
