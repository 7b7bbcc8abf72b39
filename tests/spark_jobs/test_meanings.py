"""What the numbers mean, on one file of hand-made cases."""

import json

import pytest

import skilltide
from tests.spark_jobs.tables import query

JAVA = "负责订单系统的需求分析，精通Java，熟悉MySQL和Redis，了解Java虚拟机，具备良好的沟通能力，有电商经验者优先考虑。"
BOOKS = "负责公司账务处理和纳税申报，熟练使用Excel和用友软件，持有注册会计师证书者优先，工作认真负责。"
CASES = {
    "first": {"posted_on": "2025-01-01"},
    "other board": {"posted_on": "2025-02-20", "title": "【急招】JAVA工程师(J10001)", "company": "甲（深圳）有限公司"}
    | {"description": JAVA.replace("，", "; ") + "五险一金", "stock_code": "000001", "salary": "10-20K"},
    "undated": {},
    "next round": {"posted_on": "2025-03-03"},
    "other employer": {"posted_on": "2025-01-02", "company": "乙有限公司"},
    "other city": {"posted_on": "2025-01-02", "city": "北京"},
    "other title": {"posted_on": "2025-01-02", "title": "高级Java工程师"},
    "anonymous": {"posted_on": "2025-01-05", "company": "某知名公司", "title": "后端"},
    "anonymous first": {"posted_on": "2025-05-01", "company": None, "description": BOOKS},
    "then named": {"posted_on": "2025-05-02", "company": "丙有限公司", "description": BOOKS},
    "then another": {"posted_on": "2025-05-03", "company": "丁有限公司", "description": BOOKS},
    "no text": {"posted_on": "2025-01-01", "description": None},
    "no text again": {"posted_on": "2025-01-02", "description": ""},
    "crawled": {"crawled_at": "2025-06-30T17:00:00Z", "company": "戊", "city": None},
    "nowhere": {"company": "己", "city": None, "description": BOOKS + "电话13812345678，邮箱hr@jobs.example"},
}
EDITS = [
    {"description": JAVA, "posted_on": "2025-08-30", "crawled_at": "2025-09-01"},
    {"description": BOOKS, "posted_on": "2025-09-09", "crawled_at": "2025-09-10"},
]


def row(name, **values):
    usual = {"title": "Java工程师", "company": "甲(深圳)有限公司", "city": "深圳", "description": JAVA}
    return {"url": f"https://jobs.example/{name.replace(' ', '-')}", "category": name} | usual | values


@pytest.fixture(scope="module")
def loaded(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meanings")
    rows = [row(name, **values) for name, values in CASES.items()]
    rows += [row("edited", company="庚", **edit) for edit in (EDITS[1], EDITS[0], EDITS[1])]
    lines = [json.dumps(row | {"联系电话": "13900001111"}, ensure_ascii=False) for row in rows]
    lines.insert(3, '{"title": "打13712345678')
    (folder / "cases.jsonl").write_text("\n".join(lines), encoding="utf-8")
    return skilltide.run(folder / "cases.jsonl", warehouse=folder / "warehouse"), folder / "warehouse"


@pytest.fixture(scope="module")
def postings(loaded):
    return {posting["category"]: posting for posting in query(loaded[1], "FROM postings")}


def test_every_row_is_accounted_for(loaded):
    run, warehouse = loaded
    assert (run.rows_read, run.new, run.updated, run.already_known, run.rejected) == (19, 16, 1, 1, 1)
    (reject,) = query(warehouse, "FROM rejects")
    assert (reject["file"].endswith("cases.jsonl"), reject["row"], bool(reject["reason"])) == (True, 4, True)
    assert {check["result"] for check in run.checks if check["name"] != "fields not understood"} == {"pass"}


def test_reposts_point_at_their_original(loaded, postings):
    names = {posting["posting_id"]: name for name, posting in postings.items()}
    assert {name: names[p["duplicate_of"]] for name, p in postings.items() if p["duplicate_of"]} == {
        "other board": "first",
        "undated": "first",
        "anonymous": "first",
        "then named": "anonymous first",
    }
    assert loaded[0].reposted == 4


def test_an_original_inherits_what_only_its_reposts_have(postings):
    first = postings["first"]
    assert (first["stock_code"], first["salary_max"], first["inherited"]) == ("000001", 20000, ["salary", "stock_code"])
    assert postings["anonymous first"]["company"] == "丙有限公司"
    assert postings["next round"]["stock_code"] is None


def test_the_latest_observation_wins_with_the_earliest_dates(postings):
    edited = postings["edited"]
    assert (edited["description"], edited["month"]) == (BOOKS, "2025-08")
    assert (str(edited["first_seen_on"]), str(edited["last_seen_on"])) == ("2025-09-01", "2025-09-10")


def test_unknown_stays_unknown(loaded, postings):
    assert (postings["crawled"]["month"], postings["crawled"]["posted_on"]) == ("2025-07", None)
    assert [postings["nowhere"][name] for name in ("month", "city", "industry", "salary_min")] == [None] * 4
    overall = {r["period"]: r["postings"] for r in query(loaded[1], "FROM long_tail WHERE level = 'all'")}
    assert overall == {"all": 10, "2025-01": 4, "2025-03": 1, "2025-05": 2, "2025-07": 1, "2025-08": 1}


def test_a_posting_without_text_is_kept_out_of_denominators(loaded):
    sums = "SELECT sum(postings)::INT n, sum(postings_with_text)::INT texts FROM posting_counts WHERE month = '2025-01'"
    assert query(loaded[1], sums) == [{"n": 6, "texts": 4}]


def test_no_file_of_the_warehouse_holds_a_contact(loaded):
    import pyarrow.parquet as pq

    stored = "".join(str(pq.ParquetFile(path).read().to_pylist()) for path in loaded[1].rglob("*.parquet"))
    assert "纳税申报" in stored
    assert not [secret for secret in ("13812345678", "hr@jobs", "13900001111", "13712345678") if secret in stored]
