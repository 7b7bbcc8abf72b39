import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.limits import MAX_ROW

JOBS = [{"title": f"工程师{n}", "company": "星河", "description": f'熟悉能力表 {{"a": [{n}]}}\n\\'} for n in range(3)]
LINES = [json.dumps(job, ensure_ascii=False) for job in JOBS]
PRETTY = [json.dumps(job, ensure_ascii=False, indent=2) for job in JOBS]
FRAME = pd.DataFrame(JOBS)
LAYOUTS = {
    "array": json.dumps(JOBS),
    "indented": json.dumps(JOBS, indent=2, ensure_ascii=False),
    "scrapy": "[\n" + ",\n".join(LINES) + "\n]",
    "unfinished": "[\n" + ",\n".join(LINES) + ",\n",
    "appended": f"[\n{LINES[0]}\n][\n{LINES[1]},\n{LINES[2]}\n]",
    "leading commas": "\n,".join(LINES) + "\n,",
    "run together": "".join(LINES),
    "indented and run together": "\n".join(PRETTY),
    "remarks": "// exported\n\n" + "\r\n".join(LINES),
    "printed by Python": "\n".join(map(repr, JOBS)),
    "reply": json.dumps({"code": 0, "msg": "ok", "data": {"total": 3, "list": JOBS}}),
    "replies": "\n".join(json.dumps({"content": {"result": part}}) for part in (JOBS[:2], JOBS[2:])),
    "navicat": '{"RECORDS": [\n' + ",\n".join(LINES) + "\n]}",
    "unfinished navicat": '{"RECORDS": [\n' + ",\n".join(PRETTY),
    "lists": json.dumps(FRAME.to_dict("list")),
    **{orient: FRAME.to_json(orient=orient) for orient in ("columns", "index", "split")},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_every_layout_gives_the_same_postings(postings, layout, encoding):
    assert postings(LAYOUTS[layout].encode(encoding), size=1) == postings("\n".join(LINES))


def test_a_list_inside_an_object_of_any_size(read):
    jobs = [{"title": f"t{n}", "description": "x", "联系人": "y" * 500_000} for n in range(20)]
    rows = read(json.dumps({"total": 20, "data": jobs, "page": {"next": None}}), size=2**20)
    assert [row["title"] for row in rows] == [job["title"] for job in jobs]


def test_a_company_with_its_jobs(read):
    company = {"name": "星河", "description": "一家公司", "jobs": [{"title": "会计", "description": "做账"}]}
    assert [(row["company"], row["description"]) for row in read(json.dumps(company))] == [("星河", "做账")]


def test_mongoexport(read):
    line = {
        "_id": {"$oid": "65f0c0ffee"},
        "positionId": {"$numberLong": "1331175080197103616"},
        "description": "做账",
        "crawled_at": {"$date": {"$numberLong": "1736467200000"}},
    }
    (row,) = read(json.dumps(line))
    assert row["crawled_at"] == datetime(2025, 1, 10, tzinfo=UTC)
    assert json.loads(row["extra"])["id"] == "1331175080197103616"
    assert "65f0c0ffee" not in row["extra"]


def test_what_pythons_json_writes(read):
    (row,) = read(json.dumps({"title": "a\ud83d", "description": "做账", "salary": float("nan")}))
    assert (row["description"], row["not_understood"]) == ("做账", [])


@pytest.mark.parametrize(
    "line",
    [b'{"title": "cut', b'{"title": "a",', b"null", b"{}", b'{"title": "\xff"}', b'{"a":' * 2000 + b"1" + b"}" * 2000],
    ids=lambda line: str(line[:16]),
)
@pytest.mark.parametrize("position", [0, 1, 3])
def test_a_broken_line_costs_only_itself(read, line, position):
    lines = [line.encode() for line in LINES]
    rows = read(b"\n".join([*lines[:position], line, *lines[position:]]))
    assert [row["row"] for row in rows if row["reason"]] == [position + 1]
    assert [row["title"] for row in rows if row["title"]] == [job["title"] for job in JOBS]


@pytest.mark.parametrize(
    "broken",
    [
        '{\n  "title": "a "b" c"\n}',
        '{\n  "title": "a\n}',
        '{\n  "title": "a"',
        '{\n  "title": "%s"\n}' % ("x" * MAX_ROW),
    ],
    ids=range(4),
)
def test_a_broken_object_in_an_array_costs_only_itself(read, broken):
    rows = read("[\n" + ",\n".join([PRETTY[0], broken, *PRETTY[1:]]) + "\n]")
    assert [row["title"] for row in rows] == ["工程师0", None, "工程师1", "工程师2"]


def test_a_broken_line_shows_no_recruiter(read):
    rejected = read("\n".join([*LINES, '{"title": "会计", "bossName": "张经理", "descr']))[-1]
    assert "会计" in rejected["content"]
    assert "张经理" not in rejected["content"]


def test_descriptions_may_begin_late_but_must_begin(read):
    listings = '{"title": "会计"}\n' * 2100
    assert len(read(listings + LINES[0])) == 2101
    with pytest.raises(SkilltideError, match="Columns found: title"):
        read(listings)


@settings(max_examples=60)
@given(st.sampled_from([LINES, PRETTY]), st.text('{}[]",:a\n\\', max_size=20), st.integers(1, 200))
def test_the_size_of_pieces_changes_nothing_even_in_a_broken_file(read, jobs, damage, size):
    content = "[\n" + ",\n".join([*jobs, damage, *jobs])
    assert read(content, size=size) == read(content)
