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
