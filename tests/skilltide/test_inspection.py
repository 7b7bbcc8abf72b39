import json

import pytest

from skilltide import inspection
from skilltide.inspection import inspect
from skilltide_core.postings.record import ReadOptions

LINES = [
    "序号,职位名称,职位描述,学历,发布时间,联系人,部门",
    "1,会计,做账,本科,3天前,张经理,财务",
    "2,司机,开车,火星,2024-03-04,张经理,后勤",
    "3,厨师",
]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "jobs.csv").write_text("\n".join(LINES), encoding="gbk")
    return tmp_path / "jobs.csv"


def test_inspect(file):
    found = inspect(file, crawled_on="2025-01-10")
    read_as = ["dropped", "title", "description", "education", "posted_on", "dropped (contact)", "extra"]
    assert list(found.columns.read_as) == read_as
    assert found.fields.set_index("field").loc["education"].tolist() == [2, 1, 0.5]
    assert found.not_understood.to_numpy().tolist() == [["education", "火星", 1]]
    assert list(found.rejects.row) == [4]
    assert list(found.postings.posted_on.astype(str)) == ["2025-01-07", "2024-03-04"]
    assert len(inspect(file, rows=1).postings) == 1


def test_the_command_reports_to_people(command, file):
    done = command("inspect", file)
    assert "Rows read: 3. Postings: 2. Rejected: 1." in done.stdout
    assert all(text in done.stdout for text in ("火星", "2 cells where the header has 7"))
    assert "--crawled-on" in done.stderr


def test_the_command_prints_only_postings_to_programs(command, file):
    done = command("inspect", file, "--format", "json", "--source", "猎聘")
    rows = map(json.loads, done.stdout.splitlines())
    assert [(row["title"], row["source"]) for row in rows] == [("会计", "liepin"), ("司机", "liepin")]
    assert "row 4" in done.stderr


def test_a_refused_file_prints_nothing(command, file):
    done = command("inspect", file, "--format", "csv", "--map", "description=")
    assert (done.returncode, done.stdout) == (1, "")
    assert "--map description=COLUMN" in done.stderr


def test_the_command_lists_the_files_of_a_folder(command, file):
    (file.parent / "README.txt").touch()
    done = command("inspect", ".", "--files", "--format", "csv", cwd=file.parent)
    assert done.stdout.splitlines() == ["file", "jobs.csv"]
    assert "Skipping README.txt" in done.stderr


def test_the_commonest_value_is_found_among_more_than_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(inspection, "_MOST_VALUES", 10)
    (tmp_path / "jobs.csv").write_text("text,education\n" + "".join(f"a,Mars\na,x{n}\n" for n in range(2500)))
    inspector = inspection.Inspector(tmp_path / "jobs.csv", ReadOptions())
    assert sum(map(len, inspector.batches())) == 5000
    assert inspector.values()[1][0] == ("education", "Mars", 2500)
    assert len(inspector._values["education"]) <= 10


@pytest.mark.parametrize("verb", ["inspect", "run"])
def test_every_file_of_a_folder_that_cannot_be_read_is_named_at_once(command, tmp_path, verb):
    (folder := tmp_path / "dumps").mkdir()
    for name, header in {"a.csv": "职位名称,薪资", "b.csv": "职位名称,职位描述", "c.csv": "职位名称,城市"}.items():
        (folder / name).write_text(f"{header}\n会计,其他\n", encoding="utf-8")
    refused = command(verb, "dumps", cwd=tmp_path)
    assert refused.returncode == 1
    assert [name in refused.stderr for name in ("a.csv", "b.csv", "c.csv")] == [True, False, True]
    assert "move these out of the folder" in refused.stderr


def test_files_with_the_same_columns_are_shown_once(command, tmp_path):
    for month in range(3):
        (tmp_path / f"{month}.csv").write_text("职位名称,职位描述\n会计,记账\n", encoding="utf-8")
    shown = command("inspect", ".", cwd=tmp_path).stdout
    assert (shown.count("职位描述"), shown.count("0.csv and 2 more")) == (1, 2)
