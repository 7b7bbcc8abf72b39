import bz2
import gzip
import io
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from skilltide_core.errors import SkilltideError


def typed(dump):
    """The dump with numbers and dates as such, as a spreadsheet or pandas holds it."""

    def cell(text):
        return int(text) if text.isdecimal() else date.fromisoformat(text) if text.startswith("2024-") else text

    return [list(map(cell, row)) for row in dump]


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    return saved(book.save)


def zipped(**members):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(write)


def parquet(dump, **options):
    header, *rows = typed(dump)
    table = pa.table(list(zip(*rows, strict=True)), header)
    return saved(lambda buffer: pq.write_table(table, buffer, **options))


def test_every_sheet_with_postings_is_read(read, postings, dump, as_csv):
    header, *rows = typed(dump)
    book = workbook(
        notes=[["说明"], ["仅供研究"]], 三月=[["招聘数据"], [], header, *rows[:2]], 十一月=[header, rows[2]]
    )
    assert postings(book) == postings(as_csv(dump))
    assert [(row["file"].split()[-1], row["row"]) for row in read(book)] == [
        ("[三月]", 4),
        ("[三月]", 5),
        ("[十一月]", 2),
    ]


def test_merged_cells(read):
    rows = [
        ["单位名称", "岗位", None],
        [None, "岗位名称", "岗位职责"],
        ["星河", "会计", "做账"],
        [None, "司机", "开车"],
    ]
    found = read(workbook(["A1:A2", "B1:C1", "A3:A4"], jobs=rows))
    assert [(row["company"], row["title"]) for row in found] == [("星河", "会计"), ("星河", "司机")]


def test_a_stray_cell_far_away_is_refused(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "职位描述", 1
    with pytest.raises(SkilltideError, match="100,000,000 cells"):
        read(saved(book.save))


@pytest.mark.parametrize("size", [1, 500, 2**24])
@pytest.mark.parametrize("group", [1, 2, 100])
def test_parquet(read, postings, dump, as_csv, size, group):
    content = parquet(dump + dump[1:], row_group_size=group)
    assert postings(content, size=size) == postings(as_csv(dump)) * 2
    assert [row["row"] for row in read(content, size=size)] == [1, 2, 3, 4, 5, 6]


def test_nested_parquet(read):
    table = pa.Table.from_pylist(
        [{"company": {"name": "星河", "description": "公司"}, "description": ["做账", "报税"]}]
    )
    (row,) = read(saved(lambda buffer: pq.write_table(table, buffer)))
    assert (row["company"], row["description"]) == ("星河", "做账\n报税")


def test_stata(postings, dump, as_csv):
    header, *rows = typed(dump)
    frame = pd.DataFrame(rows, columns=header).astype({"学历要求": "category"})
    frame = frame.astype(dict.fromkeys(("招聘发布日期", "招聘结束日期"), "datetime64[ns]"))
    content = saved(lambda buffer: frame.to_stata(buffer, version=118, convert_strl=["职位描述"]))
    assert postings(content) == postings(as_csv(dump))


def test_old_stata_in_gbk_is_read_by_its_labels(read):
    def gbk(text):
        return text.encode("gbk").decode("latin-1")

    frame = pd.DataFrame({"v1": [gbk("数据分析师")], "v2": [gbk("负责经营数据的整理和分析")]})
    labels = {"v1": gbk("招聘岗位"), "v2": gbk("职位描述")}
    (row,) = read(saved(lambda buffer: frame.to_stata(buffer, version=114, variable_labels=labels)))
    assert (row["title"], row["description"]) == ("数据分析师", "负责经营数据的整理和分析")


def test_archives(postings, dump, as_csv):
    plain = as_csv(dump)
    members = {"a.csv.gz": gzip.compress(plain), "b.xlsx": workbook(jobs=dump), "c/d.parquet": parquet(dump)}
    notes = {"README.txt": "仅供研究", "__MACOSX/._a.csv": "\0", "logo.png": "\0"}
    assert postings(bz2.compress(plain), size=1) == postings(plain)
    assert postings(zipped(**members, **notes), size=1) == postings(plain) * 3


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("name", ["招聘.csv", "2024年北京岗位（全）.csv"])
def test_a_zip_that_does_not_say_how_its_names_are_encoded(read, name, encoding):
    typed = name.encode(encoding)
    archive = zipped(**{"x" * len(typed): "description\na\n"}).replace(b"x" * len(typed), typed)
    assert read(archive)[0]["file"].endswith(f"/{name}")


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(**{"a.csv": content})])
def test_archives_past_the_limits_are_refused(read, monkeypatch, pack):
    content = b"title,description\na,b\n"
    with pytest.raises(SkilltideError, match="packed more than"):
        read(pack(pack(pack(pack(content)))))
    monkeypatch.setattr("skilltide_core.postings.files.sources.ALWAYS_UNPACKED", 2**20)
    with pytest.raises(SkilltideError, match="unpacks to more than"):
        read(pack(content + b"\n" * 2**22))


def test_files_that_were_cut_short_are_refused(read, dump, as_csv):
    stata = saved(lambda buffer: pd.DataFrame({"description": ["a" * 99] * 50}).to_stata(buffer, version=118))
    for content in (
        gzip.compress(as_csv(dump)),
        zipped(**{"a.csv": as_csv(dump)}),
        workbook(jobs=dump),
        parquet(dump),
        stata,
    ):
        with pytest.raises(SkilltideError, match="damaged"):
            read(content[: len(content) // 2])


@pytest.mark.parametrize(
    ("name", "rows", "with_text"),
    [
        ("51job_html_cells_2016.csv", 37, 36),
        ("lagou_gbk_reposts.csv", 780, 780),
        ("lagou_scrapy_feed.json", 280, 100),
        ("lagou_wuhan.xlsx", 58, 50),
        ("liepin_compound_cells.csv", 240, 150),
        ("shixiseng_2018.csv", 94, 60),
        ("taiwan_104.xlsx", 451, 440),
        ("tencent_concatenated.json", 27, 27),
    ],
)
def test_real_files(read, shared_data, name, rows, with_text):
    found = read(shared_data / "files" / name, size=50_000)
    assert [row["reason"] for row in found] == [None] * rows
    assert sum(bool(row["description"]) for row in found) >= with_text
    assert any(row["salary_min"] for row in found) != name.startswith(("taiwan", "tencent"))


@pytest.mark.parametrize("name", ["51job_no_description.xls", "zhaopin_no_description.csv"])
def test_real_files_without_descriptions(read, shared_data, name):
    with pytest.raises(SkilltideError, match="no column with the job description"):
        read(shared_data / "files" / name)
