"""The project's reference values, and what holds for every parser."""

import json
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skilltide_core.postings.fields import dates
from skilltide_core.postings.fields.blanks import is_blank, states_nothing
from skilltide_core.postings.fields.boards import board_name
from skilltide_core.postings.fields.education import parse_education
from skilltide_core.postings.fields.employers import employer_key
from skilltide_core.postings.fields.experience import parse_experience
from skilltide_core.postings.fields.headcount import parse_headcount
from skilltide_core.postings.fields.industries import parse_industry
from skilltide_core.postings.fields.job_type import parse_job_type
from skilltide_core.postings.fields.places import parse_place
from skilltide_core.postings.fields.salary import Salary, parse_salary
from skilltide_core.postings.fields.stock_codes import parse_stock_code

CRAWLED = date(2025, 1, 10)
CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]
PARSERS = {
    "salary": parse_salary,
    "city": parse_place,
    "industry": parse_industry,
    "posted_on": lambda typed: dates.parse_date(typed, CRAWLED),
    "crawled_at": dates.parse_time,
    "education": parse_education,
    "experience": parse_experience,
    "headcount": parse_headcount,
    "job_type": parse_job_type,
    "stock_code": parse_stock_code,
    "company": employer_key,
}
PIECES = (
    "0 1 12 99 2024 99999999999 ٣ ² . - / : , + ( ) 、 | k 万 千 十 两 半 年 月 日 天 前 薪 以上 招 人 t z pm"
    " may 北京 朝阳 区 美国 i65 制造"
)
CELLS = st.lists(st.sampled_from([*PIECES.split(), " ", "\ud800"]) | st.text(max_size=2), max_size=9).map("".join)


def columns(typed):
    salary, place, day = parse_salary(typed) or Salary(None, None), parse_place(typed), dates.parse_date(typed, CRAWLED)
    return {
        "salary_min": salary.low,
        "salary_max": salary.high,
        "salary_months": salary.months,
        "city": place and place.city,
        "posted_on": day and day.isoformat(),
        "education": parse_education(typed),
        "experience_years": parse_experience(typed),
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['field']}-{case['typed']}")
def test_reference_value(case):
    assert case["expect"].items() <= columns(case["typed"]).items()


@given(CELLS)
def test_no_parser_raises_and_padding_changes_nothing(typed):
    for field, parse in PARSERS.items():
        assert parse(typed) == parse(f"\u3000 {typed}\r\n")
        assert states_nothing(field, typed) in (True, False)
    assert board_name(typed) == board_name(f" {typed} ")
    assert dates.day_first_evidence(typed) in (True, False, None)


@pytest.mark.parametrize(
    "typed", ["", " ", "Null", "nan", "N/A", "-", "——", "暂无", "暫無", "\\N", "#N/A", "[]", "None"]
)
def test_a_blank_is_no_value_of_any_field(typed):
    assert is_blank(typed)
    for field, parse in PARSERS.items():
        assert parse(typed) is None
        assert states_nothing(field, typed)


@pytest.mark.parametrize(
    ("field", "typed", "expected"),
    [
        ("salary", "薪資：面議", True),
        ("salary", "0-0", True),
        ("salary", "很高", False),
        ("city", "异地招聘", True),
        ("city", "在家办公··", True),
        ("city", "火星", False),
        ("city", "面议", False),
        ("industry", "多元化业务集团公司 房地产", True),
        ("headcount", "上海, 3-4年经验, 招若干人", True),
        ("crawled_at", "0000-00-00 00:00:00", True),
        ("education", "x" * 2000, False),
    ],
)
def test_stating_no_value_differs_from_not_being_understood(field, typed, expected):
    assert states_nothing(field, typed) is expected


@pytest.mark.parametrize(
    ("field", "share"), [("city", 0.99), ("salary", 0.98), ("education", 0.99), ("industry", 0.97)]
)
def test_real_values_are_understood(shared_data, field, share):
    counts = pq.read_table(shared_data / "postings.parquet", columns=[field])[field].drop_null().value_counts()
    rows = {row["values"]: row["counts"] for row in counts.to_pylist() if not states_nothing(field, row["values"])}
    assert sum(count for typed, count in rows.items() if PARSERS[field](typed)) >= share * sum(rows.values())
