"""Rows become postings: each field parsed, contact details masked, and the ids worked out."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

import orjson
import pyarrow as pa

from skilltide_core.postings.columns import header_key
from skilltide_core.postings.fields.boards import board_name, find_board
from skilltide_core.postings.fields.contacts import mask_contacts
from skilltide_core.postings.fields.dates import CHINA, needs_crawl_date, parse_date, parse_time
from skilltide_core.postings.fields.education import parse_education
from skilltide_core.postings.fields.employers import employer_key
from skilltide_core.postings.fields.experience import parse_experience
from skilltide_core.postings.fields.headcount import parse_headcount
from skilltide_core.postings.fields.industries import parse_industry
from skilltide_core.postings.fields.job_type import parse_job_type
from skilltide_core.postings.fields.places import parse_place
from skilltide_core.postings.fields.stock_codes import parse_stock_code
from skilltide_core.postings.fields.text import clean_texts
from skilltide_core.postings.habits import Habits, is_ambiguous_date
from skilltide_core.postings.identity import canonical_url, digest, is_mangled_id, url_host, url_key
from skilltide_core.postings.limits import MAX_CELL
from skilltide_core.postings.pay_columns import take_salary
from skilltide_core.postings.reading import Reading
from skilltide_core.postings.record import READ, ReadOptions
from skilltide_core.postings.rows import Reject, Row, excerpt
from skilltide_core.postings.values import SHORT, Stored, comparable, remembered

#: Entries of `not_understood` that say why a date was not.
NEEDS_CRAWL_DATE = "needs_crawl_date"
AMBIGUOUS_DATE = "ambiguous_date"

_CONTENT = 200
_TOTALS = frozenset({"合计", "总计", "小计", "total", "grandtotal", "sum"})
_PATH = re.compile(r".*\.(?:csv|tsv|txt|xlsx?|jsonl?|dta|parquet|zip|gz)$|[A-Za-z]:\\|\.*/", re.IGNORECASE)
_SMALL_NUMBER = re.compile(r"\d{1,6}")
_COUNTER_HEADERS = ("id", "编号")

_place, _industry, _job_type = remembered(parse_place), remembered(parse_industry), remembered(parse_job_type)
_education, _experience = remembered(parse_education), remembered(parse_experience)
_headcount, _stock_code = remembered(parse_headcount), remembered(parse_stock_code)
_date, _time, _needs_crawl_date = remembered(parse_date), remembered(parse_time), remembered(needs_crawl_date)
_employer_key = remembered(employer_key)


def normalise(
    rows: Sequence[Row | Reject], file: str, options: ReadOptions, habits: Habits | None = None
) -> pa.RecordBatch:
    """One posting or reject for each row, with the schema `READ`. None depends on the other rows."""
    begun = [_begin(row, habits or Habits()) if isinstance(row, Row) else row for row in rows]
    readings = [reading for reading in begun if isinstance(reading, Reading)]
    texts = pa.array([reading.take_description() for reading in readings], pa.large_string())
    descriptions = iter(clean_texts(texts).to_pylist())
    stored = Stored(cell for reading in readings for cell in reading.unused.values())
    records = []
    for reading in begun:
        record = reading if isinstance(reading, Reject) else _posting(reading, next(descriptions), stored, options)
        if isinstance(record, Reject):
            content = mask_contacts(record.content.encode(errors="replace").decode())[:_CONTENT]
            record = {"row": record.number, "reason": record.reason, "content": content}
        record["file"] = file
        records.append(record)
    return pa.RecordBatch.from_struct_array(pa.array(records, pa.struct(READ)))


def _begin(row: Row, habits: Habits) -> Reading | Reject:
    reading = Reading(row, habits)
    if max(map(len, reading.unused.values()), default=0) > MAX_CELL:
        return _reject(row, f"a cell has more than {MAX_CELL:,} characters")
    return reading


def _reject(row: Row, reason: str) -> Reject:
    return Reject(row.number, reason, excerpt(row.layout, row.cells))


def _posting(
    reading: Reading, description: str | None, stored: Stored, options: ReadOptions
) -> dict[str, Any] | Reject:
    reading.stored = stored
    if not description and comparable(next(iter(reading.unused.values()), "")).rstrip(":") in _TOTALS:
        return _reject(reading.row, "a row of totals")
    title, company = reading.label("title"), reading.label("company")
    if not title and not description:
        return _reject(reading.row, "no title and no description")
    url, host = _address(reading)
    source = _source(reading, host, bool(url), options.source)
    crawled_at = _crawl_time(reading, options.crawled_on)
    place, industry = reading.summarised("city", _place), reading.parsed("industry", _industry)
    salary = take_salary(reading, source, place and place.province)
    record = {
        "source": source,
        "url": url,
        "title": title,
        "company": company,
        "company_key": _employer_key(company[:SHORT]) if company else None,
        "stock_code": reading.parsed("stock_code", _stock_code),
        "city": place and place.city,
        "cities": place and place.cities,
        "province": place and place.province,
        "industry": industry and industry.section,
        "industry_division": industry and industry.division,
        "category": reading.label("category"),
        "job_type": reading.summarised("job_type", _job_type),
        "posted_on": _posting_date(reading, crawled_at.date() if crawled_at else None),
        "salary_min": salary and salary.low,
        "salary_max": salary and salary.high,
        "salary_months": salary and salary.months,
        "education": reading.summarised("education", _education),
        "experience_years": reading.summarised("experience", _experience),
        "headcount": reading.summarised("headcount", _headcount),
        "benefits": reading.label("benefits"),
    }
    board_id = _board_id(reading, source)
    reading.note_the_rest()
    row_hash = digest("row", source, description, reading.said)
    if url:
        posting_id = digest("url", url_key(url))
    elif board_id:
        posting_id = digest("id", source, record["company_key"] or reading.said.get("company"), board_id)
    else:
        posting_id = row_hash
    record["observation_id"] = digest(row_hash, posting_id, crawled_at and crawled_at.timestamp(), record)
    record["posting_id"] = posting_id
    record["description"] = description
    record["crawled_at"] = crawled_at
    record["extra"] = orjson.dumps(reading.extra, option=orjson.OPT_SORT_KEYS).decode()
    record["not_understood"] = reading.not_understood
    record["row"] = reading.row.number
    return record


def _address(reading: Reading) -> tuple[str | None, str]:
    """The job's own URL, and the host that the row names, be it only that of a search or a company's page."""
    host = ""
    for index in reading.filled("url"):
        if url := canonical_url(reading.unused[index]):
            host = host or url_host(url)
            if url_key(url) and "url" not in reading.habits.shared_fields:
                del reading.unused[index]
                return url, url_host(url)
    return None, host


def _source(reading: Reading, host: str, is_own_page: bool, given: str | None) -> str | None:
    """The row's column; else a known board's host; else `--source`; else any host that has the job's own page."""
    while typed := reading.take("source"):
        if board := _named_board((reading.stored[typed] or "")[:SHORT]):
            return board
    if host and (_is_board(host) or (is_own_page and not given)):
        return _named_board(host)
    return _named_board(given) if given else None


@remembered
def _named_board(name: str) -> str | None:
    url = canonical_url(name)
    return None if not url and _PATH.match(name) else board_name(url_host(url) if url else name) or None


@remembered
def _is_board(host: str) -> bool:
    return find_board(host) is not None


def _crawl_time(reading: Reading, crawled_on: date | None) -> datetime | None:
    moment: datetime | None = reading.parsed("crawled_at", _time, reading.habits.day_first)
    reading.said.pop("crawled_at", None)
    return datetime.combine(crawled_on, time(), CHINA) if moment is None and crawled_on else moment


def _posting_date(reading: Reading, crawled_on: date | None) -> date | None:
    day: date | None = reading.parsed("posted_on", _date, crawled_on, reading.habits.day_first)
    if day is None and (typed := reading.extra.get("posted_on", "")[:SHORT]):
        if crawled_on is None and _needs_crawl_date(typed):
            reading.not_understood.append(NEEDS_CRAWL_DATE)
        elif is_ambiguous_date(typed):
            reading.not_understood.append(AMBIGUOUS_DATE)
    return day


def _board_id(reading: Reading, source: str | None) -> tuple[Any, ...] | None:
    """What identifies the job among its employer's on its board, if the row's id can."""
    if not (filled := reading.filled("id")):
        return None
    typed = reading.unused.pop(filled[0])
    typed = typed[:-2] if typed.endswith(".0") and typed[:-2].isdecimal() else typed
    counted, small = reading.habits.counted, _SMALL_NUMBER.fullmatch(typed)
    if not source and (counted or (small and header_key(reading.row.layout.names[filled[0]]) in _COUNTER_HEADERS)):
        return None
    reading.extra["id"] = reading.said["id"] = reading.stored_id(typed)
    if is_mangled_id(typed) or "id" in reading.habits.shared_fields:
        return None
    # Such a number may count the rows of one file, and another file gives it to another job.
    return (typed, reading.said.get("title"), reading.said.get("city")) if small or counted else (typed,)
