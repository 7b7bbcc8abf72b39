import csv
import json
import shutil
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from ner.folder import SHIPPED
from skilltide.classification import classify, occupations, train_classifier
from skilltide_core.errors import SkilltideError

ACCOUNTS = "审核原始凭证，编制月度报表，按期申报纳税。"
SHIFTS = {
    "室内": ["会计", "文员", "程序员", "编辑"],
    "户外": ["快递员", "导游", "测量员", "园林工"],
}


def write_csv(path, rows, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def scheme_file(folder, header=("职位名称", "职位类别")):
    places = ["北京", "上海", "广州", "成都", "武汉", "西安"]
    rows = [(place + title, kind) for kind, titles in SHIFTS.items() for place, title in product(places, titles)]
    return write_csv(folder / "scheme.csv", [header, *rows, ("没有类别的职位", "")])


def test_the_command_prints_a_line_for_each_row_in_order(command, tmp_path):
    rows = [("id", "职位名称", "职位描述"), ("7", "Java工程师", ""), ("8", "", ""), ("3", "", ACCOUNTS)]
    done = command("classify", "--input", write_csv(tmp_path / "jobs.csv", rows, "gbk"))
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [list(line) for line in lines] == [["id", "occupation", "confidence"]] * 3
    assert [(line["id"], line["occupation"]) for line in lines] == [("7", "software"), ("8", None), ("3", "finance")]
    assert lines[1]["confidence"] is None


def test_the_command_gives_one_title_its_codes(command):
    line = json.loads(command("classify", "总账会计", "--codes", "--format", "json").stdout)
    assert (line["occupation"], line["name"]) == ("finance", "财务、审计与税务")
    assert "2-06-03" in line["codes"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "Give one of"), (("--train", "jobs.csv"), "--output DIR"), ((__file__,), "--input")],
)
def test_the_command_explains_a_wrong_call(command, arguments, message):
    done = command("classify", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_files_frames_and_lists_give_the_same_answers(tmp_path):
    frame = pd.DataFrame({"职位名称": ["护士", None, "专员"], "职位描述": [None, None, ACCOUNTS]}, index=[5, 6, 9])
    frame.to_csv(tmp_path / "jobs.csv", index_label="id")
    expected = classify(frame)
    assert expected.id.tolist() == [5, 6, 9]
    assert expected.occupation.tolist() == ["medical", None, "finance"]
    pd.testing.assert_frame_equal(classify(frame["职位名称"], frame["职位描述"]), expected)
    pd.testing.assert_frame_equal(classify(tmp_path / "jobs.csv").astype({"id": int}), expected)


def test_a_file_needs_only_titles(tmp_path):
    found = classify(write_csv(tmp_path / "jobs.csv", [("职位名称", "薪资"), ("护士", "5千"), ("焊工", "8千")]))
    assert found[["occupation", "confidence"]].equals(classify(["护士", "焊工"])[["occupation", "confidence"]])


def test_a_lone_text_is_read_as_what_it_looks_like():
    assert classify("护士").equals(classify("护士", ""))
    assert classify(ACCOUNTS).equals(classify("", ACCOUNTS))


def test_markup_and_words_for_nothing_are_not_read():
    assert classify("NULL", f'<div class="java web"><p>{ACCOUNTS}</p></div>').equals(classify("", ACCOUNTS))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["会计", "护士"], ["一条"]), "2 titles but 1"),
        (([{"title": "会计"}],), "is a dict"),
        ((pd.DataFrame({"城市": ["北京"]}),), "Columns found: 城市"),
    ],
)
def test_what_cannot_be_read_is_refused(arguments, message):
    with pytest.raises(SkilltideError, match=message):
        classify(*arguments)


def test_every_occupation_has_its_codes():
    assert "2-02-10-03" in occupations().set_index("occupation").codes["software"]


def test_a_scheme_is_learned_from_a_category_column(tmp_path):
    trained = train_classifier(scheme_file(tmp_path), tmp_path / "model")
    assert (trained.postings, trained.categories, trained.accuracy) == (48, 2, 1)
    assert classify(["深圳导游", "杭州文员"], model=tmp_path / "model").occupation.tolist() == ["户外", "室内"]


def test_the_category_column_can_be_named(tmp_path):
    file = scheme_file(tmp_path, ("职位名称", "在哪里"))
    with pytest.raises(SkilltideError, match="--map category=COLUMN"):
        train_classifier(file, tmp_path / "model")
    assert train_classifier(file, tmp_path / "model", map={"category": "在哪里"}).categories == 2


def test_one_category_is_no_scheme(tmp_path):
    file = write_csv(tmp_path / "jobs.csv", [("title", "category"), ("会计", "财务"), ("出纳", "财务")])
    with pytest.raises(SkilltideError, match="has 1"):
        train_classifier(file, tmp_path / "model")


def test_training_leaves_a_folder_of_other_files_alone(tmp_path):
    with pytest.raises(SkilltideError, match="not a model"):
        train_classifier(scheme_file(tmp_path), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["scheme.csv"]


def test_training_does_not_overwrite_a_tagger(tmp_path):
    tagger = shutil.copytree(SHIPPED, tmp_path / "tagger")
    with pytest.raises(SkilltideError, match="another kind of model"):
        train_classifier(scheme_file(tmp_path), tagger)


def test_paths_may_begin_at_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    scheme_file(tmp_path)
    train_classifier("~/scheme.csv", "~/model")
    assert classify(Path("~/scheme.csv"), model="~/model").occupation[0] == "室内"
