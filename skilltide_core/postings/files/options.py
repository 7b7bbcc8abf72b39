"""The flags that say how an input is read."""

import codecs
import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import FIELDS, field_of
from skilltide_core.postings.record import ReadOptions

_DAY = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d{4})(\d\d)(\d\d)")
#: What people and programs call GBK or Big5 is nearly always the superset that Windows writes.
_SUPERSETS = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950", "utf-8-sig": "utf-8"}


def read_options(
    crawled_on: str | date | None = None,
    map: Sequence[str] | Mapping[str, str] | None = None,
    source: str | None = None,
    encoding: str | None = None,
) -> ReadOptions:
    """Checks `--crawled-on`, `--map`, `--source` and `--encoding`."""
    if source and re.search(r"[/\\]", source):
        raise SkilltideError("--source is the name of a board, not a path or a URL.", "For example: --source liepin")
    return ReadOptions(
        crawled_on=None if crawled_on is None else _day(crawled_on),
        columns=_columns(map or {}),
        source=(source or "").strip() or None,
        encoding=_encoding(encoding) if encoding else None,
    )


def _day(given: str | date) -> date:
    if isinstance(given, date):
        return given.date() if isinstance(given, datetime) else given
    found = _DAY.fullmatch(given.strip())
    try:
        day = date(*(int(part) for part in found.groups() if part)) if found else None
    except ValueError:
        day = None
    if day is None or not 1990 <= day.year <= 2100:
        raise SkilltideError(f"--crawled-on {given} is not a date.", "Write it as YYYY-MM-DD, such as 2025-01-10.")
    return day


def _columns(given: Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        given = [f"{field}={column}" for field, column in given.items()]
    columns: dict[str, str] = {}
    for pair in [given] if isinstance(given, str) else given:
        name, equals, column = (part.strip() for part in pair.partition("="))
        if not equals:
            raise SkilltideError(f"--map {pair} is not FIELD=COLUMN.", "For example: --map description=职位详情")
        field = name if name in FIELDS or not name.isascii() else field_of(name)
        if field not in FIELDS:
            raise SkilltideError(f"--map {pair}: there is no field called {name}.", f"Fields: {', '.join(FIELDS)}")
        if columns.setdefault(field, column) != column:
            raise SkilltideError(
                f"--map names two columns for {field}.", "To join texts, map description, duties and requirements."
            )
    return dict(sorted(columns.items()))


def _encoding(given: str) -> str:
    try:
        "".encode(given)
    except (LookupError, ValueError) as error:
        raise SkilltideError(f"--encoding {given} is not known.", "Try utf-8, gbk, big5 or utf-16.") from error
    name = codecs.lookup(given).name
    return _SUPERSETS.get(name, name)
