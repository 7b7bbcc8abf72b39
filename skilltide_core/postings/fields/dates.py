"""Posting dates and crawl times. Nothing here reads the clock."""

import calendar
import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from skilltide_core.postings.fields.cells import folded, whole_number, with_digits

CHINA = ZoneInfo("Asia/Shanghai")
#: A year outside these is a placeholder, or the number is not a date.
YEARS = range(1995, 2070)

_EXCEL_ZERO = datetime(1899, 12, 30, tzinfo=CHINA)
_ROC_ZERO = 1911
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cst": 8, "hkt": 8, "jst": 9, "est": -5, "edt": -4, "pst": -8, "pdt": -7}

# What programs write, and so what most cells hold.
_ISO = re.compile(
    r"20\d\d-\d\d-\d\d(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?(?:Z|[+-](?:0\d|1[0-2]):[0-5]\d)?)?", re.A
)
_CLOCK = re.compile(
    r"(?:(?<=\d)t)?(?P<half>上午|下午|晚上|凌晨|早上|中午)? ?"
    r"(?:(?<![\d:])|(?<=\d{4}-\d\d-\d\d))(?P<hour>\d\d?)[:时点](?P<minute>\d\d?)分?"
    r"(?::?(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?秒?)? ?(?P<meridiem>[ap]m)?"
    rf" ?(?P<zone>{'|'.join(_ZONE_HOURS)})? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![\d:/-]))?"
)
_MONTH_NAME = re.compile(
    r"(?<![a-z])(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_THREE_NUMBERS = re.compile(r"(?<![\d.])(\d{1,4})( ?[-/.年_] ?| )(\d\d?)(?: ?[-/.月_] ?| )(\d{4}|\d\d?)(?!\d)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(\d\d)?(z)?)?")
# Excel may save a Unix time as it shows it. `1.71E+12` is four months wide.
_ROUNDED_AWAY = re.compile(r"\d(?:\.\d{0,4})?e\+?\d+")
_WRAPPED = re.compile(r"""\{ ?["']\$date["'].*?(\d[\w:.+-]*)["' }]+|/date\((\d+)(?:[+-]\d{4})?\)/""")
_WORDS = r"(?:[^\d]{0,8}(?:发布|更新|刷新|日期|时间|posted|updated)[^\d]{0,4})?"
_YEARLESS = re.compile(rf"{_WORDS}(\d\d?) ?[-/月] ?(\d\d?)[日号]? ?{_WORDS}|{_WORDS}(\d\d)\.(\d\d){_WORDS}")

_NAMED_DAYS = {"大前天": 3, "前天": 2, "前日": 2, "昨天": 1, "昨日": 1, "yesterday": 1}
_NAMED_DAYS |= dict.fromkeys(("今天", "今日", "本日", "刚刚", "刚才", "today", "just now", "just posted"), 0)
_AGO = re.compile(
    r"(?<![\d.])(\d{1,4}|半|\ban?) ?个? ?(秒|分|小时|天|日|周|星期|月|年|sec|min|h|d|w|mo|y)"
    r"[钟a-z]{0,7} ?[以之]?(?:前|ago)"
)
_HOURS = {"秒": 1 / 3600, "sec": 1 / 3600, "分": 1 / 60, "min": 1 / 60, "小时": 1, "h": 1}
_HOURS |= {"天": 24, "日": 24, "d": 24, "周": 168, "星期": 168, "w": 168}
_MONTHS = {"月": 1, "mo": 1, "年": 12, "y": 12}


def parse_time(typed: str, day_first: bool | None = None) -> datetime | None:
    """A date with its year, and its time if given, in Asia/Shanghai, which is also the zone of one that names none.

    `day_first` settles `03/04/2024`, which is otherwise unknown.
    """
    try:
        moment = _iso_moment(typed) if _ISO.fullmatch(typed) else _moment(_cell(typed), day_first)
        return moment.astimezone(CHINA) if moment and moment.year in YEARS else None
    except (ValueError, OverflowError):
        return None


def parse_date(typed: str, crawled_on: date | None, day_first: bool | None = None) -> date | None:
    """The day in Asia/Shanghai. `3天前` and `11-08` are counted back from `crawled_on`, and are unknown without it."""
    if moment := parse_time(typed, day_first):
        return moment.date()
    if crawled_on is None:
        return None
    try:
        return _counted_back(_own_part(_cell(typed)), crawled_on, day_first)
    except (ValueError, OverflowError):
        return None


def needs_crawl_date(typed: str) -> bool:
    """Whether a date is relative or has no year."""
    return parse_time(typed) is None and parse_date(typed, date(2024, 12, 31)) is not None


def day_first_evidence(typed: str) -> bool | None:
    """True for `25/03/2024`, False for `03/25/2024`, and None for a date that says nothing of its column's order."""
    readings = _readings(_CLOCK.sub(" ", _cell(typed), count=1))
    return next(iter(readings)) if len(readings) == 1 else None


def _cell(typed: str) -> str:
    cell = with_digits(re.sub("(?:星期|周)[一二三四五六日天]", " ", folded(typed))).strip()
    wrapped = _WRAPPED.fullmatch(cell)
    return wrapped[1] or wrapped[2] if wrapped else cell.strip("'\"")


def _own_part(cell: str) -> str:
    """`01-03发布` of `上海 | 3-4年经验 | 01-03发布`."""
    dated = [part.strip() for part in re.split("[|丨,\n]", cell) if re.search("发布|更新", part)]
    return dated[0] if dated and re.search(r"\d|[今昨前]", dated[0]) else cell


def _iso_moment(cell: str) -> datetime:
    moment = datetime.fromisoformat(cell)
    return moment if moment.tzinfo else moment.replace(tzinfo=CHINA)


def _moment(cell: str, day_first: bool | None) -> datetime | None:
    if _ROUNDED_AWAY.fullmatch(cell):
        return None
    number = whole_number(cell)
    compact = _COMPACT.fullmatch(str(number or cell))
    if compact and int(compact[1]) in YEARS:
        year, month, day, hour, minute, second = (int(part or 0) for part in compact.groups()[:6])
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC if compact[7] else CHINA)
    if number is not None or re.fullmatch(r"\d+\.\d+", cell):
        return _from_number(float(cell))
    clock = _CLOCK.search(cell)
    calendar_day = _day(_CLOCK.sub(" ", cell, count=1), day_first)
    if calendar_day is None:
        return None
    return datetime.combine(calendar_day, _time(clock) if clock else time(tzinfo=CHINA))


def _from_number(number: float) -> datetime | None:
    """An Excel serial, a Republic of China date such as 1130304, or Unix time in any of its four units."""
    if number < 100_000:
        return _EXCEL_ZERO + timedelta(seconds=round(number * 86_400))
    if 1_000_000 <= number < 1_600_000:
        return datetime.strptime(f"{number + _ROC_ZERO * 10_000:.0f}", "%Y%m%d").replace(tzinfo=CHINA)
    seconds = next((number / unit for unit in (1, 1e3, 1e6, 1e9) if 1e9 <= number / unit < 3e9), None)
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["meridiem"] == "pm" or clock["half"] in ("下午", "晚上"):
        hour = hour % 12 + 12
    elif clock["meridiem"] == "am" or clock["half"] in ("上午", "凌晨"):
        hour %= 12
    zone: tzinfo = CHINA
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    elif clock["zone"]:
        zone = timezone(timedelta(hours=_ZONE_HOURS[clock["zone"]]))
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond, zone)


def _day(cell: str, day_first: bool | None) -> date | None:
    if name := _MONTH_NAME.search(cell):
        numbers = re.findall(r"\d+", cell)
        if len(numbers) != 2:
            return None
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return _valid(year, _month_number(name), day)
    if compact := re.fullmatch(r"\D*(\d{4})(\d\d)(\d\d)\D*", cell):
        return _valid(*compact.groups())
    readings = _readings(cell)
    if day_first is not None and day_first in readings:
        return readings[day_first]
    # Chinese programs put even a short year first, with dashes or dots. `19/07/10` could be anyone's.
    if None in readings and "/" not in cell:
        return readings[None]
    days = set(readings.values())
    return days.pop() if len(days) == 1 else None


def _readings(cell: str) -> dict[bool | None, date]:
    """The dates that three numbers can be: with the year first (None), the day first (True) or the month (False)."""
    found = _THREE_NUMBERS.search(cell)
    if not found:
        return {}
    first, separator, second, third = found.groups()
    readings: dict[bool | None, date | None] = {}
    if len(first) > 2 or "年" in separator or "民国" in cell:
        readings[None] = _valid(first.zfill(3) if "民国" in cell else first, second, third)
    else:
        readings = {True: _valid(third, second, first), False: _valid(third, first, second)}
        if len(third) <= 2 and int(first) > 12 and first != "31":
            readings[None] = _valid(first, second, third)
    return {order: day for order, day in readings.items() if day}


def _month_number(name: re.Match[str]) -> str:
    return str(_MONTH_NAMES.index(name[0][:3]) + 1)


def _valid(year: str, month: str, day: str) -> date | None:
    """A year of three digits is the Republic of China's."""
    number = int(year) + {2: 1900 if int(year) >= 70 else 2000, 3: _ROC_ZERO}.get(len(year), 0)
    try:
        return date(number, int(month), int(day)) if number in YEARS else None
    except ValueError:
        return None


def _counted_back(cell: str, crawled_on: date, day_first: bool | None) -> date | None:
    if named := next((name for name in _NAMED_DAYS if name in cell), None):
        return crawled_on - timedelta(days=_NAMED_DAYS[named])
    if (ago := _AGO.search(cell)) and "月" not in cell[: ago.start()]:
        count = float(ago[1]) if ago[1].isdecimal() else 0.5 if ago[1] == "半" else 1
        if ago[2] in _HOURS:
            return crawled_on - timedelta(days=count * _HOURS[ago[2]] // 24)
        months = count * _MONTHS[ago[2]]
        year, month = divmod(crawled_on.year * 12 + crawled_on.month - 1 - int(months), 12)
        day = min(crawled_on.day, calendar.monthrange(year, month + 1)[1])
        return date(year, month + 1, day) - timedelta(days=30 * (months % 1))
    rest = _CLOCK.sub("", cell, count=1).strip()
    if rest != cell and re.fullmatch(_WORDS, rest):
        # Lagou shows only the time for a posting of the same day.
        return crawled_on
    month_and_day = _month_and_day(rest, day_first)
    if not month_and_day:
        return None
    # The latest such day up to the crawl. For 29 February that may be four years back.
    days = (_valid(str(crawled_on.year - back), *month_and_day) for back in range(5))
    return next((day for day in days if day and day <= crawled_on), None)


def _month_and_day(cell: str, day_first: bool | None) -> tuple[str, str] | None:
    numbers = re.findall(r"\d+", cell)
    if (name := _MONTH_NAME.search(cell)) and len(numbers) == 1:
        return _month_number(name), numbers[0]
    if not _YEARLESS.fullmatch(cell):
        return None
    first, second = numbers
    return (second, first) if day_first and "/" in cell else (first, second)
