"""Dates."""

from datetime import date, datetime
from zoneinfo import ZoneInfo


def parse_time(typed: str, day_first: bool | None = None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(typed)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo("Asia/Shanghai"))


def parse_date(typed: str, crawled_on: date | None, day_first: bool | None = None) -> date | None:
    moment = parse_time(typed, day_first)
    return moment.date() if moment else None


def needs_crawl_date(typed: str) -> bool:
    return "前" in typed


def day_first_evidence(typed: str) -> bool | None:
    return None
