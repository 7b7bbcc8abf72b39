import gzip
import json
import pickle
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files import open_files, read_options
from skilltide_core.postings.limits import MAX_CELL, MAX_ROW


def test_the_bought_dump(read, dump, as_csv):
    first, swapped, unpaid = read(as_csv(dump, "gbk"))
    assert (first["source"], first["city"], first["stock_code"]) == ("zhaopin", "北京", "000063")
    assert (first["education"], first["experience_years"], first["job_type"]) == ("bachelor", 3, "full_time")
    assert (first["posted_on"], first["headcount"], first["row"]) == (date(2024, 3, 4), None, 2)
    assert [(row["salary_min"], row["salary_max"]) for row in (swapped, unpaid)] == [(6000, 9000), (None, None)]
    assert (swapped["description"], unpaid["description"]) == ("负责总账，熟悉用友。", "会用马克笔手绘。")
    assert [row["not_understood"] for row in (first, swapped, unpaid)] == [[], [], []]
    assert json.loads(first["extra"])["公司地点"] == "上海"
    assert "马克" not in first["extra"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "gb18030", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize(("delimiter", "ending"), [(",", "\n"), ("\t", "\r\n"), (";", "\r"), ("|", "\r\r\n")])
def test_encodings_separators_and_line_ends(postings, dump, as_csv, encoding, delimiter, ending):
    saved = as_csv(dump, encoding, delimiter=delimiter, lineterminator=ending, quoting=1)
    assert postings(saved, size=1) == postings(as_csv(dump))


@pytest.mark.parametrize("form", ["¥{:,.2f}", "￥ {}", "约{}", "about {}", "RMB {:,}"])
@pytest.mark.parametrize("header", [("最低月薪", "最高月薪"), ("最低年薪", "最高年薪"), ("年薪", "序号")])
def test_a_sign_or_word_before_an_amount_changes_nothing(read, as_csv, form, header):
    def pay(spelling):
        ends = [(48000, 72000), (48000, 0), (0, 72000)]
        rows = read(as_csv([("职位描述", *header), *(("做账", *map(spelling.format, pair)) for pair in ends)]))
        return [(row["salary_min"], row["salary_max"]) for row in rows]

    assert pay(form) == pay("{}")
    assert pay(form)[0][0] == (48000 if "月" in header[0] else 4000)


def test_big5(read):
    (row,) = read('職缺名稱,縣市,薪資,工作內容\n資料工程師,台北市,"月薪45,000元",熟悉資料庫設計與開發\n'.encode("big5"))
    assert (row["description"], row["city"], row["salary_min"]) == ("熟悉資料庫設計與開發", "台北", None)


def test_title_rows_empty_rows_repeated_headers_and_counters_change_nothing(postings, read, dump, as_csv):
    header, *rows = ([number, *reversed(cells)] for number, cells in zip(("序号", 7, 8, 9), dump, strict=True))
    saved = as_csv([["2024年招聘数据"], [], ["来源", "某网站"], header, rows[0], [""] * 22, header, *rows[1:], []])
    assert postings(saved) == postings(as_csv(dump))
    assert [row["row"] for row in read(saved)] == [5, 8, 9]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d 00:00", "%Y年%m月%d日", "%d %b %Y"])
def test_date_spellings(postings, dump, as_csv, spelling):
    def respelled(cell):
        return date.fromisoformat(cell).strftime(spelling) if cell.startswith("2024-") else cell

    assert postings(as_csv([map(respelled, row) for row in dump]), size=1) == postings(as_csv(dump))


def test_the_order_of_day_and_month_is_settled_by_a_late_row_or_not_at_all(read, caplog):
    rows = "title,description,posted\n" + "a,b,03/04/2024\n" * 2100
    assert read(rows + "a,b,13/04/2024\n")[0]["posted_on"] == date(2024, 4, 3)
    assert not caplog.text
    first = read(rows)[0]
    assert (first["posted_on"], first["not_understood"]) == (None, ["posted_on", "ambiguous_date"])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"x,too,many,cells,here", "5 cells"),
        (b"x,few", "2 cells"),
        (b'x,"never closed,y', "quote"),
        (b'x,y,"never closed\nand its second line', "quote"),
        (b"x,\xff\xfe\x81,y", "utf-8"),
        (b"x,y," + b"z" * (MAX_CELL + 1), "1,000,000"),
        (b"x,y," + b"z" * (MAX_ROW + 1), "8 MB"),
        (b",only a company,", "no title"),
        ("合计,,".encode(), "totals"),
    ],
    ids=lambda value: str(value[:24]),
)
@pytest.mark.parametrize("text", ["熟悉数据库", '"熟悉数据库,\n会写文档"'])
def test_a_broken_row_costs_only_itself(read, line, reason, text):
    good = f"工程师,星河科技,{text}\n".encode()
    rows = read(b"title,company,description\n" + good * 2 + line + b"\n" + good * 2)
    assert [row["title"] for row in rows] == ["工程师", "工程师", None, "工程师", "工程师"]
    assert reason in rows[2]["reason"]
    assert [row["row"] for row in rows] == [2, 3, 4, 5, 6]


def test_two_stray_quotes_do_not_swallow_the_rows_between(read):
    rows = read('title,company,description\na,x,"open\nb,x,plain\nc,x,monitor 27"\n')
    assert [(row["title"], row["reason"]) for row in rows] == [
        (None, "a quote is not closed"),
        ("b", None),
        ("c", None),
    ]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ('27" 显示器', '27" 显示器'),
        ('"Java"开发', '"Java"开发'),
        ('"会"讲故事"的人，\n优先"', '会"讲故事"的人，\n优先'),
    ],
)
def test_stray_quotes_are_text(read, typed, text):
    assert [row["description"] for row in read(f"title,description,city\na,{typed},\nb,next,\n")] == [text, "next"]


def test_a_single_column_may_hold_commas(read):
    assert [row["description"] for row in read('职位描述\nJava, SQL\n"a\nb"\n')] == ["Java, SQL", "a\nb"]


def test_rejects_show_no_contact_details(read):
    lines = [
        "title,description,联系人,city",
        ",,张经理,北京",
        "电话13812345678,张经理,北京",
        "a,b,c,张经理,北京",
        'a,"b,张经理,北京',
    ]
    rows = read("\n".join(lines))
    assert all(row["reason"] for row in rows)
    assert not any("张经理" in row["content"] or "1381234" in row["content"] for row in rows)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("职位名称,职位描述\n", "no rows"),
        (
            "职位名称,公司简介\n会计,一家公司\n",
            "Columns found: 职位名称, 公司简介\n  Name it with --map description=COLUMN",
        ),
        ("职位名称,招聘信息\n会计,上海 | 3-4年经验 | 本科\n", "no column with the job description"),
        ("职位名称,职位详情\n会计,https://a.com/7\n", "no column with the job description"),
        ("<html><table>", "web page"),
        (b"Rar!\x1a\x07", "RAR"),
    ],
)
def test_files_that_are_refused(read, content, cause):
    with pytest.raises(SkilltideError, match=cause):
        read(content)


def test_map_names_a_column_that_must_exist(read):
    content = "职位名称,职位描述,备注\n会计,见备注,熟悉用友\n"
    assert read(content, map=["description=备注"])[0]["description"] == "熟悉用友"
    with pytest.raises(SkilltideError, match="no column 城市"):
        read(content, map={"city": "城市"})


@pytest.mark.parametrize("fields", [("description", "duties"), ("duties", "requirements")])
def test_map_may_name_one_column_for_two_texts(read, fields):
    (row,) = read("title,备注\n会计,熟悉用友\n", map=dict.fromkeys(fields, "备注"))
    assert row["description"] == "熟悉用友"


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize("odd", [b"a,\xff\xff,b", b'a,27" screen,b', b'a,="007",b', b"a,b", b"\n", "\ufeff熟,b,"])
def test_a_row_among_many_is_read_as_it_is_alone(read, encoding, odd):
    good = '工程师,"会""讲故事"",\r\n熟悉数据库",\r\n'.encode(encoding) * 60
    content = (
        b"title,description,city\n" + good + (odd.encode(encoding) if isinstance(odd, str) else odd) + b"\n" + good
    )
    rows = read(content, encoding=encoding)
    assert rows == read(content, size=500, encoding=encoding)
    assert [row["description"] for row in rows].count('会"讲故事",\n熟悉数据库') == 120


def test_pieces_are_small_and_can_be_read_elsewhere(tmp_path, monkeypatch, dump, as_csv):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jobs.csv").write_bytes(as_csv(dump + dump[1:] * 30))
    (file,) = open_files(["jobs.csv"], read_options())
    saved = [pickle.dumps(piece) for piece in file.pieces(2000)]
    monkeypatch.chdir("/")
    assert len(saved) > 5
    assert max(map(len, saved)) < 2000
    assert sum(len(batch) for piece in saved for batch in pickle.loads(piece).read()) == 93


CELL = st.text('ab熟|\\ ,"\n\r', max_size=8)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(CELL, CELL), min_size=1, max_size=8), st.sampled_from(["utf-8", "gbk", "utf-16"]), st.booleans()
)
def test_each_row_of_a_valid_file_is_read_once(read, as_csv, cells, encoding, packed):
    content = as_csv([("description", "title", "note"), *((a, f"t{n}", b) for n, (a, b) in enumerate(cells))], encoding)
    rows = read(gzip.compress(content) if packed else content, size=7, encoding=encoding)
    assert [(row["row"], row["title"]) for row in rows] == [(n + 2, f"t{n}") for n in range(len(cells))]


@settings(max_examples=60)
@given(st.text('ab,,""\n\n\r ', max_size=60), st.integers(1, 30))
def test_the_size_of_pieces_changes_nothing_even_in_a_broken_file(read, body, size):
    content = f"title,company,description\nt,c,d\n{body}"
    assert read(content, size=size) == read(content)
