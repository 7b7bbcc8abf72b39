"""Rows become postings: each field parsed, contact details masked, and the ids worked out."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

import orjson
import pyarrow as pa

from skilltide_core.postings.columns import Layout, header_key
from skilltide_core.postings.fields.blanks import states_nothing
from skilltide_core.postings.fields.boards import board_name
from skilltide_core.postings.fields.contacts import mask_contacts
from skilltide_core.postings.fields.dates import needs_crawl_date, parse_date, parse_time
from skilltide_core.postings.fields.education import parse_education
from skilltide_core.postings.fields.employers import employer_key
from skilltide_core.postings.fields.experience import parse_experience
from skilltide_core.postings.fields.headcount import parse_headcount
from skilltide_core.postings.fields.industries import parse_industry
from skilltide_core.postings.fields.job_type import parse_job_type
from skilltide_core.postings.fields.places import parse_place
from skilltide_core.postings.fields.salary import parse_salary
from skilltide_core.postings.fields.stock_codes import parse_stock_code
from skilltide_core.postings.fields.text import clean_texts
from skilltide_core.postings.habits import Habits, is_ambiguous_date
from skilltide_core.postings.identity import canonical_url, digest, url_host, url_key
from skilltide_core.postings.limits import MAX_CELL
from skilltide_core.postings.pay_columns import is_other_money, joined_range, with_units
from skilltide_core.postings.record import READ, ReadOptions
from skilltide_core.postings.rows import Reject, Row, excerpt
from skilltide_core.postings.values import cell_text, comparable, remembered, stored

#: Entries of `not_understood` that say why a date was not.
NEEDS_CRAWL_DATE = "needs_crawl_date"
AMBIGUOUS_DATE = "ambiguous_date"

_SHANGHAI = ZoneInfo("Asia/Shanghai")
_CONTENT = 200
_PARSERS: dict[str, Callable[..., Any]] = {
    "city": remembered(parse_place),
    "industry": remembered(parse_industry),
    "job_type": remembered(parse_job_type),
    "education": remembered(parse_education),
    "experience": remembered(parse_experience),
    "headcount": remembered(parse_headcount),
    "stock_code": remembered(parse_stock_code),
    "posted_on": remembered(parse_date),
    "crawled_at": remembered(parse_time),
}
_IN_SUMMARY = ("city", "job_type", "education", "experience", "headcount")
#: These are hashed by meaning, because spreadsheets respell them. The others are hashed as typed, which says more.
_RESPELLED = ("posted_on", "stock_code")
_NO_TEXT = frozenset({"不拘", "无", "無", "不限", "未填写", "未填寫"})
_TOTALS = frozenset({"合计", "总计", "小计", "total", "grandtotal", "sum"})
_FILE_NAME = re.compile(r".*\.(?:csv|tsv|txt|xlsx?|jsonl?|dta|parquet|zip|gz)$|[A-Za-z]:\\|\.*/", re.IGNORECASE)
_ID_HEADER = re.compile(r"(?:id|code|编号|代码|编码)$")
_TOKEN = re.compile(r"[\w.~=-]+", re.ASCII)
#: Excel keeps 15 digits of a number, and shows fewer.
_MANGLED = re.compile(r"\d(?:[.,]\d+)?e\+?\d\d|\d{15}0{3,}", re.IGNORECASE)
_SMALL_NUMBER = re.compile(r"\d{1,6}")

_parse_salary = remembered(parse_salary)
_employer_key = remembered(employer_key)
_board_name = remembered(board_name)
_states_nothing = remembered(lambda typed, field: states_nothing(field, typed))
_names_an_id = remembered(lambda name: bool(_ID_HEADER.search(header_key(name))))
_header_key = remembered(header_key)


def normalise(
    rows: Sequence[Row | Reject], file: str, options: ReadOptions, habits: Habits | None = None
) -> pa.RecordBatch:
    """One posting or reject for each row, with the schema `READ`. None depends on the other rows."""
    habits = habits or Habits()
    readings = [_Reading(row, options, habits) if isinstance(row, Row) else row for row in rows]
    texts = [reading.text() if isinstance(reading, _Reading) else None for reading in readings]
    records = []
    for reading, text in zip(readings, clean_texts(pa.array(texts, pa.string())).to_pylist(), strict=True):
        record = reading.posting(text or None) if isinstance(reading, _Reading) else reading
        if isinstance(record, Reject):
            content = mask_contacts(record.content.encode(errors="replace").decode())[:_CONTENT]
            record = {"row": record.number, "reason": record.reason, "content": content}
        record["file"] = file
        records.append(record)
    return pa.RecordBatch.from_struct_array(pa.array(records, pa.struct(READ))).cast(READ)


class _Reading:
    """One row on its way to a posting. Fields take the cells that they use; the rest go to `extra`."""

    def __init__(self, row: Row, options: ReadOptions, habits: Habits) -> None:
        self.row, self.options, self.habits = row, options, habits
        self.layout: Layout = row.layout
        cells, texts = row.cells, row.layout.texts
        self.unused = {
            index: text
            for index in row.layout.kept
            if (text := cell_text(cells[index], "\n" if index in texts else ","))
        }
        self.oversized = max(map(len, self.unused.values()), default=0) > MAX_CELL
        self.extra: dict[str, str] = {}
        #: What the row says, in the form that is hashed.
        self.said: dict[str, Any] = {}
        self.not_understood: list[str] = []

    def text(self) -> str | None:
        """The description, duties and requirements as one, leaving out a part that another already holds."""
        if self.oversized:
            return None
        parts = [self.take("description")]
        for field in ("duties", "skills", "requirements") if self.layout.texts else ():
            for index in self.layout.fields.get(field, ()):
                part = self.unused.pop(index, "")
                if part not in _NO_TEXT and not any(part in earlier for earlier in parts):
                    parts.append(part)
        return "\n".join(filter(None, parts))

    def posting(self, description: str | None) -> dict[str, Any] | Reject:
        if self.oversized:
            return self.reject(f"a cell has more than {MAX_CELL:,} characters")
        first = "" if description else next(iter(self.unused.values()), "")
        if comparable(first).rstrip(":") in _TOTALS:
            return self.reject("a row of totals")
        title, company, category, benefits = map(self.label, ("title", "company", "category", "benefits"))
        if not title and not description:
            return self.reject("no title and no description")
        url, host, page = self.address()
        source = self.source(host)
        crawled_at = self.crawl_time()
        place, industry = self.parsed("city"), self.parsed("industry")
        salary = self.salary(host, source, place and place.province)
        record = {
            "source": source,
            "url": url,
            "title": title,
            "company": company,
            "company_key": _employer_key(company) if company else None,
            "stock_code": self.parsed("stock_code"),
            "city": place and place.city,
            "cities": place and place.cities,
            "province": place and place.province,
            "industry": industry and industry.section,
            "industry_division": industry and industry.division,
            "category": category,
            "job_type": self.parsed("job_type"),
            "posted_on": self.posting_date(crawled_at and crawled_at.astimezone(_SHANGHAI).date()),
            "salary_min": salary and salary.low,
            "salary_max": salary and salary.high,
            "salary_months": salary and salary.months,
            "education": self.parsed("education"),
            "experience_years": self.parsed("experience"),
            "headcount": self.parsed("headcount"),
            "benefits": benefits,
            "description": description,
        }
        board_id = self.board_id(source)
        self.keep_the_rest()
        row_hash = digest("row", source, description, sorted(self.said.items()))
        if page:
            posting_id = digest("url", page)
        elif board_id:
            posting_id = digest("id", source, record["company_key"] or self.said.get("company"), board_id)
        else:
            posting_id = row_hash
        record["observation_id"] = digest(row_hash, posting_id, crawled_at and crawled_at.timestamp(), record)
        record["posting_id"] = posting_id
        record["crawled_at"] = crawled_at
        record["extra"] = orjson.dumps(self.extra, option=orjson.OPT_SORT_KEYS).decode()
        record["not_understood"] = self.not_understood
        record["row"] = self.row.number
        return record

    def reject(self, reason: str) -> Reject:
        return Reject(self.row.number, reason, excerpt(self.layout, self.row.cells))

    def filled(self, field: str) -> list[int]:
        return [index for index in self.layout.fields.get(field, ()) if index in self.unused]

    def take(self, field: str) -> str:
        """The best of the field's cells that is not blank."""
        for index in self.layout.fields.get(field, ()):
            if index in self.unused:
                return self.unused.pop(index)
        return ""

    def label(self, field: str) -> str | None:
        if (typed := self.take(field)) and (text := stored(typed)):
            self.said[field] = comparable(text)
            return text
        return None

    def keep(self, field: str, typed: str, meaning: Any = None) -> None:
        if text := stored(typed):
            self.extra[field] = text
            self.said[field] = comparable(text, self.habits.day_first) if meaning is None else meaning

    def parsed(self, field: str, *context: Any) -> Any:
        """The value of the first of the field's cells that can be read."""
        parse, value, filled = _PARSERS[field], None, self.filled(field)
        for index in filled:
            if (value := parse(self.unused[index], *context)) is not None:
                self.keep(field, self.unused.pop(index), value if field in _RESPELLED else None)
                return value
        if filled:
            typed = self.unused.pop(filled[0])
            self.keep(field, typed)
            if not _states_nothing(typed, field):
                self.not_understood.append(field)
        elif field in _IN_SUMMARY and "summary" in self.layout.fields:
            # Only a cell that lists several values is trusted to be a summary.
            for index in self.filled("summary"):
                if len(typed := self.unused[index]) < 100 and re.search(r"[|/,，·\s]", typed):
                    return parse(typed)
        return value

    def address(self) -> tuple[str | None, str, str | None]:
        """The job's own URL, the host that the row names, and what identifies the job there."""
        host = ""
        for index in self.filled("url"):
            if url := canonical_url(self.unused[index]):
                host = host or url_host(url)
                if (page := url_key(url)) and not self.habits.is_shared("url", url):
                    del self.unused[index]
                    return url, url_host(url), page
        return None, host, None

    def source(self, host: str) -> str | None:
        for index in self.filled("source"):
            name = stored(self.unused[index]) or ""
            url = canonical_url(name)
            if name and (url or not _FILE_NAME.match(name)):
                del self.unused[index]
                return _board_name(url_host(url) if url else name) or None
            del self.unused[index]
        name = host or self.options.source
        return (_board_name(name) or None) if name else None

    def crawl_time(self) -> datetime | None:
        moment: datetime | None = self.parsed("crawled_at", self.habits.day_first)
        self.said.pop("crawled_at", None)
        if moment is None and self.options.crawled_on:
            return datetime.combine(self.options.crawled_on, time(), _SHANGHAI)
        return moment

    def posting_date(self, crawled_on: date | None) -> date | None:
        day: date | None = self.parsed("posted_on", crawled_on, self.habits.day_first)
        if day is None and (typed := self.extra.get("posted_on")):
            if crawled_on is None and needs_crawl_date(typed):
                self.not_understood.append(NEEDS_CRAWL_DATE)
            elif is_ambiguous_date(typed):
                self.not_understood.append(AMBIGUOUS_DATE)
        return day

    def salary(self, host: str, source: str | None, province: str | None) -> Any:
        fields, names = self.layout.fields, self.layout.names
        stated = [(self.unused.pop(index), names[index]) for index in self.filled("salary")[:1]]
        if bounds := fields.get("salary_min") or fields.get("salary_max"):
            stated.append((joined_range(self.take("salary_min"), self.take("salary_max")), names[bounds[0]]))
        if not (stated := [(typed, header) for typed, header in stated if typed]):
            return None
        notes = {note: self.take(note) for note in ("salary_unit", "salary_months", "currency") if self.filled(note)}
        cells = [with_units(typed, header, notes) for typed, header in stated]
        if not is_other_money(stated[0][0] + notes.get("currency", ""), stated[0][1], host, source, province):
            for cell in cells:
                if salary := _parse_salary(cell, source):
                    self.keep("salary", cell, tuple(salary))
                    return salary
        self.keep("salary", cells[0])
        if not _states_nothing(stated[0][0], "salary"):
            self.not_understood.append("salary")
        return None

    def board_id(self, source: str | None) -> tuple[Any, ...] | None:
        """What identifies the job among its employer's on its board, if the row's id can."""
        if not (filled := self.filled("id")):
            return None
        typed = self.unused.pop(filled[0])
        typed = typed[:-2] if typed.endswith(".0") and typed[:-2].isdecimal() else typed
        small = _SMALL_NUMBER.fullmatch(typed)
        if not source and (
            self.habits.counted or (small and _header_key(self.layout.names[filled[0]]) in ("id", "编号"))
        ):
            return None
        self.extra["id"] = self.said["id"] = typed if _TOKEN.fullmatch(typed) else stored(typed) or ""
        if _MANGLED.fullmatch(typed) or typed in ("0", "-1") or self.habits.is_shared("id", typed):
            return None
        # Such a number may count the rows of one file, and another file gives it to another job.
        return (typed, self.said.get("title"), self.said.get("city")) if small or self.habits.counted else (typed,)

    def keep_the_rest(self) -> None:
        for index, typed in self.unused.items():
            name = self.layout.kept[index]
            text = typed if _names_an_id(name) and _TOKEN.fullmatch(typed) else stored(typed)
            if text:
                key = stored(name) or ""
                self.extra[f"{key} (column)" if key in self.extra else key] = text
                self.said[f".{_header_key(name)}"] = comparable(text, self.habits.day_first)
