import csv
import re
import stat
from datetime import date, datetime
from zipfile import ZipFile

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from skilltide import SkilltideError, export
from skilltide.exporting import contents, stata_file, xlsx_file
from skilltide.exporting.stata_file import variable_names

READERS = {
    "csv": pd.read_csv,
    "xlsx": lambda path: pd.read_excel(path, engine="calamine"),
    "dta": pd.read_stata,
    "parquet": pd.read_parquet,
}


def sheets(path):
    workbook = CalamineWorkbook.from_path(path)
    return [workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names]


@pytest.mark.parametrize("ending", READERS)
def test_values_and_gaps_come_back(tmp_path, ending):
    text = ['数据 "分析",\n<&>😀', "熟悉Python。" * 2000, "x"]
    frame = pd.DataFrame({"text": text, "n": pd.array([1, None, -3], "Int64"), "share": [0.1, 1e-9, None]})
    path = tmp_path / f"结果.{ending}"
    assert export(frame, path) == 3
    read = READERS[ending](path)
    assert read["text"].tolist() == text
    assert read[["n", "share"]].astype(float).equals(frame[["n", "share"]].astype(float))


@pytest.mark.parametrize("ending", READERS)
def test_no_rows_still_gives_the_columns(tmp_path, ending):
    assert export(pd.DataFrame({"skill": [], "n": []}).astype({"skill": object}), path := tmp_path / f"x.{ending}") == 0
    assert list(READERS[ending](path)) == ["skill", "n"]


def test_csv_is_safe_for_excel(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "000001", "440301199001011234", "12e345", "600519", "", None]
    export(pd.DataFrame({"=head": cells, "n": -1}), path := tmp_path / "x.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    first, second = zip(*csv.reader(path.read_text(encoding="utf-8-sig").splitlines()), strict=True)
    assert first[:4] == ("'=head", "'=1+1", "'@SUM(A1)", "'-2+3")
    assert first[4:] == ("000001\t", "440301199001011234\t", "12e345\t", "600519", "", "")
    assert set(second[1:]) == {"-1"}


def test_xlsx_keeps_each_kind_of_value(tmp_path):
    row = ["=1+1", "000001", date(2025, 2, 3), datetime(2025, 2, 3, 12), True, 2**62 + 1, date(1800, 1, 1), ["北京"]]
    export(pd.DataFrame([row]), path := tmp_path / "x.xlsx")
    assert sheets(path)[0][1] == [*row[:5], str(2**62 + 1), "1800-01-01", '["北京"]']
    assert b"<f" not in ZipFile(path).read("xl/worksheets/sheet1.xml")


@settings(max_examples=25)
@given(st.lists(st.text() | st.sampled_from(["_x000D_", "\x01", "\r\n", "]]>", "\uffff"]), min_size=1).map("".join))
def test_any_text_survives_xlsx(tmp_path_factory, text):
    assume(not re.search("_x[0-9A-Fa-f]{4}[\x00-\x08\x0b-\x1f\ufffe\uffff]", text))
    export(pd.DataFrame({"text": [f" {text}."]}), path := tmp_path_factory.getbasetemp() / "text.xlsx")
    # The reader leaves the escapes of these two non-characters as they are.
    assert sheets(path)[0][1][0].replace("_xFFFF_", "\uffff").replace("_xFFFE_", "\ufffe") == f" {text}."


@pytest.mark.parametrize(("rows", "sizes"), [(5, [5]), (10, [5, 5]), (11, [5, 5, 1])])
def test_rows_past_the_limit_go_on_in_further_sheets(tmp_path, monkeypatch, rows, sizes):
    monkeypatch.setattr(xlsx_file, "SHEET_ROWS", 5)
    monkeypatch.setattr(contents, "BATCH_ROWS", 3)
    export(pd.DataFrame({"n": range(rows)}), path := tmp_path / "x.xlsx")
    assert [(sheet[0], len(sheet) - 1) for sheet in sheets(path)] == [(["n"], size) for size in sizes]
    assert [n for sheet in sheets(path) for (n,) in sheet[1:]] == list(range(rows))


def test_a_sheet_that_would_pass_4_gigabytes_goes_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_file, "SHEET_BYTES", 5000)
    monkeypatch.setattr(contents, "BATCH_ROWS", 1)
    export(pd.DataFrame({"text": ["x" * 2000] * 5}), path := tmp_path / "x.xlsx")
    assert [len(sheet) - 1 for sheet in sheets(path)] == [2, 2, 1]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("text", ["<r><t>x</t></r>", "{=1}", "http://jobs.example/1", "TRUE", "2025-01-01"])
def test_text_that_looks_like_something_else_stays_text_in_xlsx(tmp_path, text):
    export(pd.DataFrame({text: [text]}), path := tmp_path / "x.xlsx")
    assert sheets(path) == [[[text], [text]]]


def test_text_that_excel_would_misread_is_refused(tmp_path):
    with pytest.raises(SkilltideError, match="text in row 2 has a control character"):
        export(pd.DataFrame({"text": ["_x0041", "_x0041\x01"]}), tmp_path / "x.xlsx")


def test_more_rows_than_memory_holds_are_refused_for_stata(tmp_path, monkeypatch):
    monkeypatch.setattr(stata_file, "MOST_BYTES", 5000)
    monkeypatch.setattr(contents, "BATCH_ROWS", 1)
    with pytest.raises(SkilltideError, match="too little for 3 of these rows"):
        export(pd.DataFrame({"text": ["x" * 2000] * 100}), tmp_path / "x.dta")


def test_a_cell_too_long_for_excel_is_refused_and_the_old_file_kept(tmp_path):
    export(pd.DataFrame({"text": ["长" * 32_767]}), path := tmp_path / "x.xlsx")
    before = path.read_bytes()
    with pytest.raises(SkilltideError, match="text in row 2 is longer"):
        export(pd.DataFrame({"text": ["短", "😀" * 16_384]}), path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_stays_private(tmp_path):
    (path := tmp_path / "x.csv").touch(0o600)
    export(pd.DataFrame({"n": [1]}), path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.filterwarnings("error")
def test_stata_names_are_valid_and_labelled_with_the_originals(tmp_path):
    names = ["C++", "C#", "C", "c", ".NET", "Node.js", "机器学习", "3D建模", "if", "（英语）", "长" * 40, "长" * 41]
    export(pd.DataFrame([[1] * len(names)], columns=names), path := tmp_path / "x.dta")
    assert path.read_bytes().startswith(b"<stata_dta><header><release>118")
    with pd.read_stata(path, iterator=True) as file:
        labels = file.variable_labels()
    assert list(labels)[:10] == [
        "Cpp",
        "Csharp",
        "C",
        "c_1",
        "dotNET",
        "Node_js",
        "机器学习",
        "v_3D建模",
        "v_if",
        "英语",
    ]
    assert list(labels)[10:] == ["长" * 32, "长" * 30 + "_1"]
    assert labels["Cpp"] == "C++"


@given(st.lists(st.text(max_size=40)))
def test_any_columns_get_distinct_stata_names(columns):
    names = variable_names(columns)
    assert len(set(names)) == len(columns)
    assert all(
        0 < len(name) <= 32 and not name[0].isdigit() and f"a{name}".replace("_", "").isalnum() for name in names
    )


def test_stata_keeps_dates_codes_and_large_numbers(tmp_path):
    frame = pd.DataFrame({"day": [date(2025, 2, 3), None], "code": ["000001", None], "id": [2**60 + 1, 2], "no": None})
    export(frame, path := tmp_path / "x.dta")
    assert pd.read_stata(path).iloc[0].tolist() == [pd.Timestamp("2025-02-03"), "000001", str(2**60 + 1), ""]
    assert pd.read_stata(path)["day"].isna().tolist() == [False, True]


def test_stata_columns_may_begin_with_many_gaps(tmp_path):
    last = {"day": date(2025, 2, 3), "time": datetime(2025, 2, 3, 12, 30), "n": 2**40, "text": "长" * 1000}
    frame = pd.DataFrame({name: [None] * 200 + [value] for name, value in last.items()})
    export(frame.assign(none=pd.array([None] * 201, "Int64")), path := tmp_path / "x.dta")
    read = pd.read_stata(path)
    assert read.iloc[-1][list(last)].to_dict() == last | {"day": pd.Timestamp(last["day"])}
    assert read.count().tolist() == [1, 1, 1, 201, 0]


def test_an_index_that_says_something_is_exported(tmp_path):
    export(pd.DataFrame({"city": ["北京"], "n": [1]}).groupby("city").sum(), path := tmp_path / "x.parquet")
    assert pd.read_parquet(path).to_dict("records") == [{"city": "北京", "n": 1}]
