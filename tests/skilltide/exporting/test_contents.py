import re
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import skilltide
from skilltide import SkilltideError
from skilltide.cli import app
from skilltide_core.warehouse.tables import POSTINGS, PUBLIC, VIEWS
from skilltide_core.warehouse.warehouse import Warehouse
from tests.skilltide.warehouses import publish

BANK = {"company": "示例银行", "city": "深圳"}
MARKET = [
    BANK | {"month": "2025-01", "skills": ["C++", "PyTorch", "机器学习"], "stock_code": "000001", "headcount": 3},
    BANK | {"month": "2025-02", "skills": ["Java"], "headcount": 2},
    BANK | {"month": "2025-04", "skills": ["Java"]},
    BANK | {"month": "2025-02", "duplicate_of": "p0000000"},
    {"month": "2025-01", "city": "北京", "cities": ["北京", "深圳"], "skills": ["Java"]},
    {"month": "2025-01", "city": "北京", "description": None},
    {"city": "北京", "skills": ["C++"]},
]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("exports") / "warehouse", MARKET)


@pytest.fixture
def exported(warehouse, tmp_path):
    def run(*arguments, to="out.parquet"):
        places = ["--output", str(tmp_path / to), "--warehouse", str(warehouse)]
        result = CliRunner().invoke(app, ["export", *arguments, *places], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return pd.read_parquet(tmp_path / to) if to.endswith(".parquet") else tmp_path / to

    return run


def rows(frame, *columns):
    return [tuple(None if pd.isna(cell) else cell for cell in row) for row in frame[list(columns)].to_numpy(object)]


def test_postings_get_a_column_for_each_skill_or_group(exported):
    postings = exported("postings", "cpp", "--skill", "ai_skills").sort_values("posting_id")
    assert list(postings)[:-2] == [field.name for field in POSTINGS.columns]
    assert rows(postings, "C++", "ai_skills") == [(1, 1), (0, 0), (0, 0), (0, 0), (None, None), (1, 0)]


def test_a_repost_has_the_skills_of_its_original_in_another_month(exported):
    postings = exported("postings", "--skill", "C++", "--reposts", "--month", "2025-02")
    assert rows(postings, "posting_id", "C++") == [("p0000001", 0), ("p0000003", 1)]


def test_postings_come_by_month_and_id_with_the_undated_last(tmp_path):
    places = [(None, "undated-0"), (None, "undated-1"), ("2025-02", "2025-02"), ("2024-12", "2024-12")] * 2
    postings = [{"posting_id": f"p{9 - n}", "month": month, "part": part} for n, (month, part) in enumerate(places)]
    skilltide.export(
        "postings", out := tmp_path / "x.parquet", columns="posting_id", warehouse=publish(tmp_path / "w", postings)
    )
    assert pd.read_parquet(out).to_dict("list") == {"posting_id": ["p2", "p6", "p3", "p7", "p4", "p5", "p8", "p9"]}


def test_postings_in_stata_are_labelled(exported):
    with pd.read_stata(exported("postings", "--skill", "C++", to="p.dta"), iterator=True) as file:
        labels, postings = file.variable_labels(), file.read()
    assert (labels["Cpp"], labels["title"]) == ("Asks for C++", "Job title")
    assert rows(postings, "stock_code", "Cpp")[:3] == [("000001", 1), ("", 0), ("", None)]


def test_a_firm_panel_has_zeros_denominators_codes_and_headcount(exported):
    panel = exported("panel", "--by", "firm", "--period", "quarter", "--skill", "C++", "--skill", "java")
    assert set(rows(panel, "company", "stock_code")) == {("示例银行", "000001")}
    assert rows(panel, "quarter", "skill", "postings", "total_postings", "headcount", "total_headcount") == [
        ("2025-Q1", "C++", 1, 2, 3, 5),
        ("2025-Q1", "Java", 1, 2, 2, 5),
        ("2025-Q2", "C++", 0, 1, None, None),
        ("2025-Q2", "Java", 1, 1, None, None),
    ]


def test_a_city_panel_counts_a_group_once_and_leaves_gaps(exported):
    panel = exported("panel", "ai_skills", "--any-city")
    assert rows(panel, "city", "month", "postings", "total_postings") == [
        ("北京", "2025-01", 0, 1),
        ("深圳", "2025-01", 1, 2),
        ("深圳", "2025-02", 0, 1),
        ("深圳", "2025-04", 0, 1),
    ]


def test_a_panel_takes_the_commonest_skills_by_default(exported):
    assert set(exported("panel", "--period", "year", "--limit", "1")["skill"]) == {"Java"}
    assert exported("panel", "--by", "industry", "--month", "2020").empty


@pytest.mark.parametrize("table", [*PUBLIC[1:], *VIEWS], ids=lambda table: table.name)
def test_every_table_and_view_is_exported_whole(exported, warehouse, table):
    frame = exported(table.name)
    assert list(frame) == [field.name for field in table.columns]
    assert len(frame) == len(skilltide.sql(f"FROM {table.name}", warehouse=warehouse))


def test_tables_take_the_filters_that_they_can(exported):
    assert rows(exported("posting_skills", "--city", "北京"), "skill") == [("Java",), ("C++",)]
    assert rows(exported("skills_by_city", "--city", "北京市", "--month", "2025"), "skill", "share") == [("Java", 1)]


def test_an_analysis_is_exported_as_its_function_returns_it(exported, warehouse):
    trend = skilltide.trend(["java", "C++"], period="quarter", warehouse=warehouse)
    assert exported("trend", "java", "C++", "--period", "quarter").equals(trend)
    assert exported("compare", "北京", "深圳", "--skill", "java", "--columns", "b,skill").to_numpy().tolist() == [
        ["深圳", "Java"]
    ]
    assert set(exported("related", "PyTorch")["skill"]) == {"C++", "机器学习"}
    assert set(exported("groups", "ai")["group"]) == {"ai_skills"}


def test_a_query_keeps_repeated_names_and_odd_types(exported):
    query = "SELECT sum(headcount) AS n, 1.5 AS n, [1] AS list, TIME '01:02:03' AS time, NULL AS none FROM postings"
    assert exported("sql", query, to="x.csv").read_text(encoding="utf-8-sig").splitlines() == [
        '"n","n_1","list","time","none"',
        '5,1.5,"[1]","01:02:03",',
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["posting"], "Did you mean: postings"),
        (["postings", "--skill", "Jaava"], "Unknown skill"),
        (["postings", "--by", "city"], "takes no --by"),
        (["postings", "--columns", "titel"], "Did you mean: title"),
        (["panel", "--by", "street"], "Unknown unit"),
        (["runs", "--city", "北京"], "runs has no column city"),
        (["trend"], "needs SKILL"),
        (["related", "Java", "C++"], "2 names were given"),
        (["FROM postings", "--city", "北京"], "takes no --city"),
        (["SELECT if(range < 400000, 'x', error('midway')) FROM range(500000)"], "midway"),
    ],
)
def test_a_failed_export_says_why_and_keeps_the_old_file(exported, tmp_path, arguments, message):
    (tmp_path / "x.csv").write_text("old")
    with pytest.raises(SkilltideError, match=message):
        exported(*arguments, to="x.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("x.csv", "old")]


@pytest.mark.parametrize(("name", "message"), [("x.xls", "Cannot tell a format"), ("no/x.csv", "there is no folder")])
def test_a_bad_output_is_refused(exported, name, message):
    with pytest.raises(SkilltideError, match=message):
        exported("postings", to=name)


def test_the_documented_examples_open_the_published_version(tmp_path, monkeypatch):
    publish(tmp_path / "warehouse", MARKET[:1])
    publish(tmp_path / "warehouse", MARKET)
    # A run that empties the table and then fails.
    Warehouse(tmp_path / "warehouse").stored(POSTINGS).commit([])
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[3] / "docs" / "exports.md").read_text(encoding="utf-8")
    *finding, with_pandas, with_polars, with_duckdb = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(finding) == 2
    for versions in finding:
        for opening in (with_pandas, with_polars, with_duckdb):
            exec(versions + opening, names := {})
            assert sorted(names["postings"]["city"]) == sorted(posting["city"] for posting in MARKET)
