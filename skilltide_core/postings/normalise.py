"""Rows become postings: each field parsed, contact details masked, and the ids worked out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from itertools import repeat
from typing import Any

import orjson
import pyarrow as pa

from skilltide_core.postings.columns import Layout, header_key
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
from skilltide_core.postings.fields.text import clean_text
from skilltide_core.postings.habits import Habits, is_ambiguous_date
from skilltide_core.postings.identity import digest, is_mangled_id
from skilltide_core.postings.origins import take_origins
from skilltide_core.postings.pay_columns import take_salaries
from skilltide_core.postings.reading import Reading, filled
from skilltide_core.postings.record import OBSERVED, READ, ReadOptions
from skilltide_core.postings.rows import Reject, Row, excerpt
from skilltide_core.postings.values import SHORT, comparable, per_value, remembered, stored_id

#: Entries of `not_understood` that say why a date was not.
NEEDS_CRAWL_DATE = "needs_crawl_date"
AMBIGUOUS_DATE = "ambiguous_date"

_CONTENT = 200
_TOTALS = frozenset({"合计", "总计", "小计", "total", "grandtotal", "sum"})
_SMALL_NUMBER = re.compile(r"\d{1,6}")
_COUNTER_HEADERS = ("id", "编号")

Columns = dict[str, list[Any]]

_place, _industry, _job_type = remembered(parse_place), remembered(parse_industry), remembered(parse_job_type)
_education, _experience = remembered(parse_education), remembered(parse_experience)
_headcount, _stock_code = remembered(parse_headcount), remembered(parse_stock_code)
_date, _time, _needs_crawl_date = remembered(parse_date), remembered(parse_time), remembered(needs_crawl_date)
_employer_key = remembered(employer_key)


def normalise(
    rows: Sequence[Row | Reject], file: str, options: ReadOptions, habits: Habits | None = None
) -> pa.RecordBatch:
    """One posting or reject for each row, with the schema `READ`. None depends on the other rows."""
    columns: Columns = {name: [None] * len(rows) for name in READ.names}
    columns |= {"file": [file] * len(rows), "row": [row.number for row in rows]}
    rejects: dict[int, tuple[str, str]] = {}
    alike: dict[Layout, dict[int, Sequence[Any]]] = defaultdict(dict)
    for position, row in enumerate(rows):
        if isinstance(row, Row):
            alike[row.layout][position] = row.cells
        else:
            rejects[position] = row.reason, row.content
    for layout, cells in alike.items():
        reading, positions = Reading(layout, list(cells.values()), habits or Habits()), list(cells)
        for name, values in _postings(reading, options).items():
            column = columns[name]
            for position, value in zip(positions, values, strict=True):
                column[position] = value
        for index, reason in reading.faults.items():
            rejects[positions[index]] = reason, excerpt(layout, cells[positions[index]])
    for position, (reason, content) in rejects.items():
        for field in OBSERVED:
            columns[field.name][position] = None
        columns["reason"][position] = reason
        columns["content"][position] = mask_contacts(content.encode(errors="replace").decode())[:_CONTENT]
    return pa.record_batch(columns, READ)


def _postings(reading: Reading, options: ReadOptions) -> Columns:
    """The columns of `OBSERVED`. A column that holds two fields goes to the one that is read first."""
    descriptions = list(map(clean_text, reading.take_descriptions()))
    for row, description in enumerate(descriptions):
        if not description and _holds_totals(reading, row):
            reading.faults.setdefault(row, "a row of totals")
    titles, companies = reading.label("title"), reading.label("company")
    for row, title in enumerate(titles):
        if not title and not descriptions[row]:
            reading.faults.setdefault(row, "no title and no description")
    urls, url_keys, sources = take_origins(reading, options.source)
    crawled_at = _crawl_times(reading, options.crawled_on)
    place = _parts(reading.summarised("city", _place), "city", "cities", "province")
    industry = _parts(reading.parsed("industry", _industry), "industry", "industry_division")
    pay = _parts(take_salaries(reading, sources, place["province"]), "salary_min", "salary_max", "salary_months")
    stated: Columns = {
        "source": sources,
        "url": urls,
        "title": titles,
        "company": companies,
        "company_key": per_value(lambda company: company and _employer_key(company[:SHORT]), companies),
        "stock_code": reading.parsed("stock_code", _stock_code, respelled=True),
        **place,
        **industry,
        **pay,
        "category": reading.label("category"),
        "job_type": reading.summarised("job_type", _job_type),
        "posted_on": _posting_dates(reading, [moment and moment.date() for moment in crawled_at]),
        "education": reading.summarised("education", _education),
        "experience_years": reading.summarised("experience", _experience),
        "headcount": reading.summarised("headcount", _headcount),
        "benefits": reading.label("benefits"),
    }
    board_ids = _board_ids(reading, sources)
    reading.note_the_rest()

    posting_ids, observation_ids = [], []
    for row, values in enumerate(zip(*stated.values(), strict=True)):
        record, said, moment = dict(zip(stated, values, strict=True)), reading.said[row], crawled_at[row]
        posting_id = row_hash = digest("row", record["source"], descriptions[row], said)
        if url_keys[row]:
            posting_id = digest("url", url_keys[row])
        elif board_ids[row]:
            posting_id = digest("id", record["source"], record["company_key"] or said.get("company"), board_ids[row])
        posting_ids.append(posting_id)
        observation_ids.append(digest(row_hash, posting_id, moment and moment.timestamp(), record))
    return stated | {
        "posting_id": posting_ids,
        "observation_id": observation_ids,
        "description": descriptions,
        "crawled_at": crawled_at,
        "extra": [orjson.dumps(extra, option=orjson.OPT_SORT_KEYS) for extra in reading.extra],
        "not_understood": reading.not_understood,
    }


def _parts(values: Sequence[tuple[Any, ...] | None], *names: str) -> Columns:
    """A column for each part of the values, such as a place's city and province."""
    return {name: [value and value[part] for value in values] for part, name in enumerate(names)}


def _holds_totals(reading: Reading, row: int) -> bool:
    first = next(filter(None, (cells[row] for cells in reading.unused.values())), "")
    return comparable(first).rstrip(":") in _TOTALS


def _crawl_times(reading: Reading, crawled_on: date | None) -> list[datetime | None]:
    moments = reading.parsed("crawled_at", _time, repeat(reading.habits.day_first), respelled=True)
    for said in reading.said:
        said.pop("crawled_at", None)
    given = datetime.combine(crawled_on, time(), CHINA) if crawled_on else None
    return [moment or given for moment in moments]


def _posting_dates(reading: Reading, crawled_on: Sequence[date | None]) -> list[date | None]:
    days = reading.parsed("posted_on", _date, crawled_on, repeat(reading.habits.day_first), respelled=True)
    for row, day in enumerate(days):
        if day is None and (typed := reading.extra[row].get("posted_on", "")[:SHORT]):
            if crawled_on[row] is None and _needs_crawl_date(typed):
                reading.not_understood[row].append(NEEDS_CRAWL_DATE)
            elif is_ambiguous_date(typed):
                reading.not_understood[row].append(AMBIGUOUS_DATE)
    return days


def _board_ids(reading: Reading, sources: Sequence[str | None]) -> list[tuple[Any, ...] | None]:
    """What identifies the job among its employer's on its board, if the row's id can."""
    ids: list[tuple[Any, ...] | None] = [None] * reading.size
    counted, shared = reading.habits.counted, "id" in reading.habits.shared_fields
    headers = per_value(header_key, reading.headers("id"))
    for row, typed in filled(reading.take("id")):
        typed = typed[:-2] if typed.endswith(".0") and typed[:-2].isdecimal() else typed
        small, said = _SMALL_NUMBER.fullmatch(typed), reading.said[row]
        if not sources[row] and (counted or (small and headers[row] in _COUNTER_HEADERS)):
            continue
        reading.extra[row]["id"] = said["id"] = stored_id(typed)
        if not (shared or is_mangled_id(typed)):
            # Such a number may count the rows of one file, and another file gives it to another job.
            ids[row] = (typed, said.get("title"), said.get("city")) if small or counted else (typed,)
    return ids
