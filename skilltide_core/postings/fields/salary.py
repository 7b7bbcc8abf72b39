"""Pay, in yuan a month."""

import re
from typing import NamedTuple

from skilltide_core.postings.fields.boards import find_board
from skilltide_core.postings.fields.cells import folded, with_digits

WORKING_DAYS = 21.75
#: Monthly pay outside these bounds is a slip, or is in a unit that the cell does not name.
LEAST, MOST = 300, 500_000


class Salary(NamedTuple):
    low: float | None
    high: float | None
    months: int | None = None


_UNITS = {"k": 1000, "千": 1000, "万": 10_000, "w": 10_000, "百万": 1_000_000, "十万": 100_000}
_PER = r"(?:/|每|per|cny|rmb|(?<![a-z])an?|(?<=[\d元块千万k])一)"
_PERIODS = [
    (re.compile(rf"{_PER}(?:小?时|h(?:ou)?r?(?![a-z]))|时薪|hourly"), 8 * WORKING_DAYS),
    (re.compile(rf"{_PER}(?:[天日](?!/)|d(?:ay)?(?![a-z]))|日薪|daily"), WORKING_DAYS),
    (re.compile(rf"{_PER}(?:周|星期|w(?:ee)?k)|周薪|weekly"), WORKING_DAYS / 5),
    (re.compile(rf"{_PER}(?:个?月|mo(?:nth)?|m(?![a-z]))|^(?:综合)?月|月(?:薪|入|收入|工资)|[元千万k]月|monthly"), 1.0),
    (re.compile(rf"{_PER}(?:年|y(?:ea)?r?|annum)|^年|年(?:薪|包|收入)|[元万kw]年(?!终)|annual|yearly|p\.a\."), 1 / 12),
]
_PIECE_RATE = re.compile(r"(?:/|每|[元块]一)(?:次|[节课单件场篇份趟条张]|项目|千字|季)|计件")
_YUAN = re.compile("人民币|rmb|cny")
# 经常性薪资 is the legal floor, in Taiwan dollars, that Taiwan's boards print in place of pay.
_FOREIGN = re.compile(
    r"[$€£₩฿₹円]|[美港欧日澳加韩新台][元币]|美金|英镑|卢[布比]|泰铢|比索|法郎|迪拉姆|林吉特|马币|越南盾|新加坡"
    r"|经常性薪资"
    r"|(?<![a-z])(?:usd|hkd|twd|ntd?|eur|gbp|jpy|sgd|aud|cad|krw|mop|myr|rm|inr|thb|php|aed|chf|dollars?|euros?)(?![a-z])"
)
# Boards that fight crawlers draw digits with private characters, or hide them.
_SCRAMBLED = re.compile(r"[\ue000-\uf8ff\ufffd□?]|\*\*|x{2}")
_MISSING_END = re.compile(r"^(?:nan|none|null)(?=-)|(?<=-)(?:nan|none|null|不限)")
_WRITTEN_OUT = re.compile(
    r"(?<![\d.])(?:[一二两三四五六七八九]?[十百千万][一二两三四五六七八九]?){1,6}(?![天日月年小个])"
)
_MONTHS = re.compile(
    r"[·•.,*x×/(]?(1[2-9]|2[0-9]|3[0-6])(?:-[12][0-9])?(?:薪(?![资酬水])|个月薪?|months)|(?<!ma)[*x×](1[2-9]|2[0-4])(?!\d)"
)
_AMOUNT = r"(\d{1,9}(?:\.\d{1,20})?)(百万|十万|[k千万w](?![a-z]{2}))?((?<=[千万])[1-9](?![\d.])千?)?"
_CURRENCY = r"(?:元|块|¥|rmb|cny|yuan|人民币)*"
_RANGE = re.compile(
    rf"(?<![\d.]){_AMOUNT}(?:{_CURRENCY}(?:/[月年天日]|/小?时)?(?:-+|至|到|to){_CURRENCY}{_AMOUNT})?(?![\d.]\d|\d)"
)
# What makes a number something other than pay.
_OTHER_MEASURE = re.compile(r"[年月日天人名岁%薪险金休:时点号]|个月|小时|周|years?|[-/.]\d")
_AT_MOST = re.compile(r"^[^\d+]{0,6}?(?:以下|以内|之内|封顶|or ?less)")
_AT_LEAST = re.compile(r"^[^\d+]{0,6}?(?:以上|起|上不封顶|or ?more|and ?above)|^[^\d+]{0,3}\+|^-$")
_UP_TO = re.compile(r"(?:[<≤]=?|最高|低于|小于|不超过|不高于|upto|under|^-)[¥:]?$")
_FROM = re.compile(r"(?:[>≥]=?|最低|不低于|不少于|(?<!不)高于|大于|至少|保底|from)[¥:]?$")
_BREAK = re.compile(r"[|丨;\n]|,(?!\d{3}(?!\d))|(?<=[k万千元月]) /(?=[^ 月年天日小时a-z])")


def parse_salary(typed: str, source: str | None = None) -> Salary | None:
    """The first pay that a cell states. `source` is the board, whose habits settle the currency and a bare `万`."""
    cell = folded(typed)
    board = find_board(source or "")
    if not _in_yuan(cell, board.currency if board else "CNY"):
        return None
    cell = _MISSING_END.sub("0", cell)
    cell = _WRITTEN_OUT.sub(lambda number: with_digits(number[0]), cell)
    stated = _MONTHS.search(cell.replace(" ", "|"))
    months = int(stated[1] or stated[2]) if stated else None
    if stated:
        cell = f"{cell[: stated.start()]}{cell[stated.end() :]}"
    for part in _BREAK.split(cell):
        part = re.sub(r"(?<=\d),(?=\d)|(?<!\d) | (?!\d)", "", part)
        if _SCRAMBLED.search(part) or _PIECE_RATE.search(part):
            return None
        for found in _RANGE.finditer(part):
            before, after = part[: found.start()], part[found.end() :]
            if found[2] or found[5] or not _OTHER_MEASURE.match(after):
                return _salary(found, before, after, months, bool(board and board.yearly_wan))
    return None


def _in_yuan(cell: str, usual_currency: str) -> bool:
    if _FOREIGN.search(cell):
        return False
    # A board used in many countries has no usual currency. Pay there is in yuan when it is written in Chinese.
    return usual_currency == "CNY" or bool(_YUAN.search(cell) or (not usual_currency and re.search("[元千万薪]", cell)))


def _salary(found: re.Match[str], before: str, after: str, months: int | None, yearly_wan: bool) -> Salary | None:
    ends = _amounts(found)
    # A bonus after the pay has a period of its own: 8000元+餐补20元/天.
    own_words = before + found[0] + re.split(r"\+(?![/元])|\d", after)[0]
    per_month = next((rate for period, rate in _PERIODS if period.search(own_words)), None)
    if not ends:
        return None
    per_month = per_month or _unstated_period(ends, {found[2], found[5]} - {None}, yearly_wan, months)
    if per_month is None:
        return None
    monthly = [round(end * per_month, 2) for end in ends]
    if monthly[0] < LEAST or monthly[-1] > MOST:
        return None
    if len(monthly) == 2:
        return Salary(monthly[0], monthly[1], months)
    if found[4]:
        # The other end is 0, which boards write for an open one.
        return Salary(monthly[0], None, months) if float(found[1]) else Salary(None, monthly[0], months)
    if _FROM.search(before) or _AT_LEAST.search(after):
        return Salary(monthly[0], None, months)
    if _UP_TO.search(before) or _AT_MOST.search(after):
        return Salary(None, monthly[0], months)
    return Salary(monthly[0], monthly[0], months)


def _amounts(found: re.Match[str]) -> list[float]:
    """The ends that are not 0, in yuan, smaller first."""
    first, first_unit, first_rest, second, second_unit, second_rest = found.groups()
    if second is None:
        ends = [_amount(first, first_unit, first_rest)]
    else:
        low, high = float(first), float(second)
        # An end without a unit borrows the other's, unless it is plainly in yuan (8000-1.2万) or in 千 (8-1.2万).
        if not first_unit and low < 1000:
            first_unit = "千" if second_unit in ("万", "w") and high < 2 < low < 10 and high % 1 else second_unit
        if not second_unit and high < 1000:
            second_unit = first_unit
        ends = [_amount(first, first_unit, first_rest), _amount(second, second_unit, second_rest)]
    return sorted(end for end in ends if end)


def _amount(number: str, unit: str | None, rest: str | None) -> float:
    """`rest` is the 5 of `1万5`."""
    return (float(number) + int((rest or "0")[0]) / 10) * _UNITS.get(unit or "", 1)


def _unstated_period(ends: list[float], units: set[str], yearly_wan: bool, months: int | None) -> float | None:
    """Whether pay without a period is a month's (1) or a year's (1/12), where its size tells."""
    if not units:
        # Less may be a day's pay, and more a year's.
        return 1.0 if ends[-1] >= 1000 and ends[0] < 100_000 else None
    if units & {"k", "千"} or ends[-1] <= 60_000:
        return 1.0
    if months and ends[0] < 100_000:
        # Boards print `·14薪` only after monthly pay.
        return 1.0
    return 1 / 12 if ends[0] >= 100_000 or yearly_wan else None
