import json
from datetime import UTC, date, datetime

import pytest
from bson import Int64, ObjectId
from hypothesis import given, settings
from hypothesis import strategies as st

from skilltide_core.postings.documents import read_documents
from skilltide_core.postings.record import READ, ReadOptions

JOB = {"title": "会计", "company": "星河科技有限公司", "description": "负责总账"}


def read(document, **options):
    return read_documents([document], "jobs", [1], ReadOptions(**options)).to_pylist()[0]


def test_a_crawled_document():
    stamps = {"_id": ObjectId(), "format_version": 1, "stored_at": datetime(2025, 2, 1)}
    row = read({**JOB, **stamps, "crawled_at": datetime(2025, 1, 9, 20), "posted_on": "昨天", "headcount": Int64(2)})
    assert row["crawled_at"] == datetime(2025, 1, 9, 20, tzinfo=UTC)
    assert (row["posted_on"], row["headcount"]) == (date(2025, 1, 9), 2)
    assert read({**JOB, **stamps}) == read(JOB)


def test_texts_are_joined_once_each():
    row = read({"任职要求": "细心", "岗位职责": ["做账", "报税"], "公司介绍": "一家公司", "其他条件": "细心"})
    assert row["description"] == "做账\n报税\n细心"


def test_a_summary_gives_the_fields_that_have_no_column():
    row = read({"job_name": "后端", "requirements": "熟悉Go", "info": "30k-40k /北京 /经验5-10年 /本科及以上 /全职"})
    assert (row["description"], row["city"], row["experience_years"]) == ("熟悉Go", "北京", 5)
    assert (row["education"], row["job_type"]) == ("bachelor", "full_time")


def test_a_link_under_a_descriptions_header_is_the_url():
    row = read({"职位": "会计", "岗位详情": "http://a.com/7", "任职要求": "细心"})
    assert (row["url"], row["description"]) == ("https://a.com/7", "细心")


def test_a_title_or_a_description_is_needed():
    assert read({"title": "会计", "description": "NULL"})["reason"] is None
    row = read({"company": "星河 hr@example.com", "联系人": "张经理"})
    assert (row["posting_id"], row["reason"], row["content"]) == (None, "no title and no description", "星河 ***")


def test_contacts_are_dropped_or_masked_but_ids_and_urls_are_whole():
    contacts = {"hr": {"name": "张经理"}, "备注": "电话13812345678", "title": "会计 13812345678", "city": "13812345678"}
    row = read(
        {**JOB, **contacts, "job_id": "13900000001", "company_id": 13900000002, "url": "http://a.com/13900000003"}
    )
    assert "张经理" not in str(row)
    assert "13812345678" not in str(row)
    assert all(f"1390000000{n}" in str(row) for n in (1, 2, 3))


@pytest.mark.parametrize(
    ("columns", "pay"),
    [
        ({"最低月薪": 8000.0, "最高月薪": "12,000"}, (8000, 12000, None)),
        ({"最低月薪": 8000, "最高月薪": 0}, (8000, None, None)),
        ({"最低月薪": "8000元/月", "最高月薪": "9000元/月"}, (8000, 9000, None)),
        ({"最低月薪": "8千", "最高月薪": "1.2万"}, (8000, 12000, None)),
        ({"salary_min_k": 15, "salary_max_k": 25, "salary_months": 14}, (15000, 25000, 14)),
        ({"最低年薪(万元)": 12, "最高年薪(万元)": 24}, (10000, 20000, None)),
        ({"年薪": "6-9万"}, (5000, 7500, None)),
        ({"月薪": "15-25k·13薪"}, (15000, 25000, 13)),
        ({"salary": {"min": 5000, "max": 6000, "currency": "USD"}}, (None, None, None)),
        ({"薪资": "40000", "url": "https://www.104.com.tw/job/1"}, (None, None, None)),
        ({"薪资": "月薪40,000元", "city": "台北市"}, (None, None, None)),
        ({"薪資": "月薪40,000元"}, (None, None, None)),
        ({"薪资": "20-30k", "city": "香港", "source": "猎聘"}, (20000, 30000, None)),
    ],
)
def test_pay(columns, pay):
    row = read({**JOB, **columns})
    assert (row["salary_min"], row["salary_max"], row["salary_months"]) == pay


def test_values_that_were_not_understood_are_listed_and_kept():
    row = read({**JOB, "薪资": "面议", "学历": "火星", "发布时间": "3天前", "部门": "财务"})
    assert row["not_understood"] == ["posted_on", "needs_crawl_date", "education"]
    assert json.loads(row["extra"]) == {"salary": "面议", "education": "火星", "posted_on": "3天前", "部门": "财务"}
    assert read({**JOB, "发布时间": "3天前"}, crawled_on=date(2025, 1, 10))["posted_on"] == date(2025, 1, 7)


@pytest.mark.parametrize(
    ("columns", "source"),
    [
        ({"site": "BOSS直聘", "url": "https://www.lagou.com/jobs/1.html"}, "boss"),
        ({"url": "https://www.lagou.com/jobs/1.html"}, "lagou"),
        ({"source": "data/2024.csv", "url": "https://a.com/1"}, "liepin"),
    ],
)
def test_source(columns, source):
    assert read({**JOB, **columns}, source="猎聘")["source"] == source


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"url": "http://a.com/7?utm_source=x"}, {"url": "https://www.a.com/7/", "title": "出纳"}),
        ({"id": "J7", "source": "猎聘"}, {"id": "J7", "source": "liepin", "company": "星河科技", "title": "出纳"}),
        ({"crawled_at": "2025-01-01"}, {"crawled_at": "2025-02-01"}),
    ],
)
def test_two_observations_of_one_posting(one, other):
    first, second = read(JOB | one), read(JOB | other)
    assert first["posting_id"] == second["posting_id"]
    assert first["observation_id"] != second["observation_id"]


@pytest.mark.parametrize(
    "same", [{"id": 1}, {"id": "1.97E+18"}, {"id": 1.9712e18}, {"id": "1331175080197100000"}, {"url": "http://a.com/"}]
)
@pytest.mark.parametrize("source", [None, "liepin"])
def test_different_jobs_never_share_an_id(same, source):
    other = {**JOB, "title": "司机", "description": "开车"}
    assert read(JOB | same, source=source)["posting_id"] != read(other | same, source=source)["posting_id"]


def test_nesting_is_limited():
    document = JOB
    for _ in range(40):
        document = {**JOB, "inner": document}
    assert "32 levels" in read(document)["reason"]


KEYS = st.sampled_from(
    ["title", "description", "url", "id", "city", "salary_min", "salary", "date", "$date", "name", "x"]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9) | st.binary() | st.datetimes()
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=4)


@settings(max_examples=60)
@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=6), max_size=4))
def test_any_document_gives_one_row_whatever_its_neighbours(documents):
    batch = read_documents(documents, "jobs", [1] * len(documents), ReadOptions())
    assert batch.schema.equals(READ, check_metadata=True)
    assert batch.to_pylist() == list(map(read, documents))
    assert all((row["reason"] is None) != (row["posting_id"] is None) for row in batch.to_pylist())
