import csv
import json
import logging
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from ner.skills import load_skill_names
from skilltide.analyses import public
from skilltide.cli import app
from tests.skilltide.warehouses import publish

ASKED = {
    "top": (),
    "trend": ("js",),
    "longtail": (),
    "compare": ("深圳", "北京"),
    "related": ("java",),
    "emerging": (),
    "premium": ("ai_skills",),
    "forecast": ("java",),
    "examples": ("java",),
    "aliases": (),
}


@pytest.fixture(autouse=True)
def _restore_logging(monkeypatch):
    log = logging.getLogger("skilltide")
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(log, name, getattr(log, name))


def printed(warehouse, *arguments):
    result = CliRunner().invoke(app, [*arguments, "--warehouse", str(warehouse)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("name", ASKED)
def test_a_command_prints_what_its_function_returns(warehouse, name):
    frame = getattr(public, name)(*ASKED[name], source="boss,liepin", warehouse=warehouse)
    arguments = (name, *ASKED[name], "--source", "boss", "--source", "liepin")
    rows = list(map(json.loads, printed(warehouse, *arguments, "--format", "json").splitlines()))
    assert rows == frame.astype(object).where(frame.notna(), None).to_dict("records")
    assert next(csv.reader(printed(warehouse, *arguments, "--format", "csv").splitlines())) == list(frame)
    assert all(len(line) <= 160 for line in printed(warehouse, *arguments).splitlines())


@pytest.mark.parametrize("name", ["top", "trend", "compare", "related", "premium"])
def test_examples_stand_behind_each_number(warehouse, name):
    rows = map(json.loads, printed(warehouse, name, *ASKED[name], "--examples", "--format", "json").splitlines())
    for row in rows:
        assert bool(row["examples"]) == (row.get("postings", 1) is not None)
        terms = {load_skill_names().resolve(sentence.removeprefix("熟悉")).name for sentence in row["examples"]}
        assert terms <= {row["skill"]} or row["type"] == "group"
    assert "熟悉" in printed(warehouse, name, *ASKED[name], "--examples")


def test_sql_keeps_columns_that_share_a_name(warehouse):
    assert json.loads(printed(warehouse, "sql", "SELECT 1 AS n, 2 AS n", "--format", "json")) == {"n": 1, "n_1": 2}


def test_proposed_aliases_are_a_valid_alias_file(tmp_path):
    terms = ["kubernexxtes", "kubernexxtes", "qqzzy", "kuberxxxtes", "Java"]
    warehouse = publish(tmp_path / "warehouse", [{"skills": [term]} for term in terms])
    (file := tmp_path / "aliases.csv").write_text(printed(warehouse, "aliases", "--format", "csv"), encoding="utf-8")
    names = load_skill_names(file)
    assert (names.resolve("kubernexxtes").name, names.resolve("qqzzy").type) == ("Kubernetes", "tool")
    assert "kuberxxxtes,,tool,1 of 5 postings; or Kubernetes" in file.read_text(encoding="utf-8")
    assert public.aliases(warehouse=warehouse, skill_aliases=file).empty


@pytest.mark.parametrize("arguments", [("sql", "SELECT 'x'::INT"), ("trend", "kuberxxxtes")])
def test_an_error_has_no_traceback(command, warehouse, arguments):
    result = command(*arguments, "--warehouse", warehouse)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("error: ") and "Traceback" not in result.stderr


def test_the_quick_commands_import_nothing_heavy(warehouse):
    quick = [[name, *ASKED[name]] for name in ASKED if name not in ("premium", "forecast")]
    quick += [["top", "--groups", "--province", "广东"], ["top", "--month", "2019"], ["sql", "FROM long_tail"]]
    script = f"""
import sys
from skilltide.cli import app
for arguments in {quick!r}:
    app([*arguments, "--warehouse", sys.argv[1]], standalone_mode=False)
    assert not {{"pandas", "scipy", "pyspark", "torch"}} & set(sys.modules), arguments
"""
    result = subprocess.run([sys.executable, "-c", script, warehouse], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
