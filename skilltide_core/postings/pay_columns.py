"""Pay that is spread over several columns and their headers, as the one cell that a board would show."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

from skilltide_core.folding import fold
from skilltide_core.postings.fields.boards import find_board
from skilltide_core.postings.fields.salary import Salary, parse_salary
from skilltide_core.postings.reading import Reading
from skilltide_core.postings.values import SHORT, per_value, plain_number, remembered

_AMOUNT = re.compile(r"\d[\d,. ]*")
_AMOUNTS = re.compile(r"[\d,. ]+(?:[-~][\d,. ]+)?")
#: What a spreadsheet's money format, or a person, puts before an amount without changing it.
_LEAD = re.compile(r"(?:(?:[¥￥≈]|大?约|about|rmb|cny|人民币) ?){1,2}(?=\d)", re.IGNORECASE)
_NO_BOUND = re.compile(r"0*|-1(?:\.0*)?|inf(?:inity)?", re.IGNORECASE)
_SCALES = (("万", r"万|(?<![a-z])w(?![a-z])"), ("千", r"千|(?<![a-z])k(?![a-z])"))
_PERIODS = (
    ("/年", r"年|annual|year"),
    ("/月", r"月|month"),
    ("/天", r"日|天|daily|day"),
    ("/小时", r"时|hour"),
    ("/周", r"周(?!期)|week"),
)
_YUAN = re.compile(r"人民[币幣]|rmb|cny", re.IGNORECASE)
_FOREIGN = re.compile(r"美元|美金|港币|港元|台币|日元|欧元|usd|hkd|twd|ntd|eur|jpy|sgd|gbp|\$")
_NOTES = ("salary_unit", "salary_months", "currency")
_OTHER_PROVINCES = ("台湾", "香港", "澳门")
_OTHER_DOMAINS = (".tw", ".hk", ".mo")

_parse_salary = remembered(parse_salary)


def take_salaries(
    reading: Reading, sources: Sequence[str | None], provinces: Sequence[str | None]
) -> list[Salary | None]:
    """From the column of pay, else from those of its minimum and maximum."""
    layout = reading.layout
    headers, typed = reading.headers("salary"), reading.take("salary")
    ranges, range_header = [""] * reading.size, ""
    if bounds := layout.fields.get("salary_min") or layout.fields.get("salary_max"):
        range_header = layout.names[bounds[0]]
        ends = zip(reading.take("salary_min"), reading.take("salary_max"), strict=True)
        ranges = [_range(low[:SHORT], high[:SHORT], range_header[:SHORT]) for low, high in ends]
    stated = [cell or joined for cell, joined in zip(typed, ranges, strict=True)]
    unstated = [not cell for cell in stated]
    notes = [reading.take(note, unless=unstated) for note in _NOTES]
    other_money = map(_is_other_money, sources, provinces, repeat(layout.traditional))
    rows = list(zip(typed, headers, ranges, repeat(range_header), sources, other_money, *notes, strict=False))
    read = per_value(lambda row: _salary(*row), rows)
    salaries = [salary for salary, _ in read]
    reading.note("salary", [cell if salary else "" for salary, cell in read], [one and tuple(one) for one in salaries])
    reading.note_unread("salary", ["" if salary else cell for salary, cell in read], stated)
    return salaries


def _salary(
    typed: str, header: str, joined: str, joined_header: str, source: str | None, other_money: bool, *notes: str
) -> tuple[Salary | None, str]:
    """The pay, and the cell that it was read from or could not be."""
    stated = [(cell, name) for cell, name in ((typed, header), (joined, joined_header)) if cell]
    notes = tuple(note[:SHORT] for note in notes)
    cells = [_with_units(cell[:SHORT], name[:SHORT], *notes) for cell, name in stated]
    if not other_money or _YUAN.search(f"{stated}{notes}"):
        for cell in cells:
            if salary := _parse_salary(cell, source):
                return salary, cell
    return None, next(iter(cells), "")


@remembered
def _range(low: str, high: str, header: str) -> str:
    """`¥8,000` and `¥9,000` are `¥8000-9000`."""
    (low_lead, low), (high_lead, high) = _split_lead(low), _split_lead(high)
    return (low_lead or high_lead) + _bare_range(low, high, header)


def _split_lead(cell: str) -> tuple[str, str]:
    lead = _LEAD.match(cell)
    return (lead[0], cell[lead.end() :]) if lead else ("", cell)


def _bare_range(low: str, high: str, header: str) -> str:
    """A minimum or maximum of 0 was not stated."""
    if not _units(header)[0]:  # Under 万, the point in 1.125 does not mark thousands.
        low, high = plain_number(low) or low, plain_number(high) or high
    no_low, no_high = (_NO_BOUND.fullmatch(plain_number(bound) or bound) for bound in (low, high))
    if no_low and no_high:
        return "0" if low or high else ""
    if no_low or no_high:
        given = high if no_low else low
        return given + ("以下" if no_low else "以上") if _AMOUNT.match(given) else given
    if low == high or not (amount := _AMOUNT.match(low)):
        return low
    if not _AMOUNT.match(high):
        return f"{low}以上"
    # The unit is said once, after the maximum: 8000元/月 and 9000元/月 are 8000-9000元/月.
    return f"{amount[0].strip()}{_units(low)[0]}-{high}"


@remembered
def _with_units(typed: str, header: str, unit: str, months: str, currency: str) -> str:
    """`15-25` under `年薪(万)` is `15-25万/年`."""
    lead, typed = _split_lead(typed)
    if not _AMOUNT.match(typed):
        return typed
    scale, period, foreign = _units(f"{header} {unit}")
    amounts = typed.removesuffix("以上").removesuffix("以下")
    if _AMOUNTS.fullmatch(amounts):
        typed = f"{amounts}{scale}{typed[len(amounts) :]}{period}"
    elif not _units(typed)[1] and "薪" not in typed:
        typed += period
    if (count := plain_number(months.removesuffix("薪"))) and 12 <= float(count) <= 36 and "薪" not in typed:
        typed += f"·{count}薪"
    currency = currency or foreign
    return lead + (typed if _YUAN.search(currency) or currency in "元¥￥" else f"{typed} {currency}")


@remembered
def _is_other_money(source: str | None, province: str | None, traditional: bool) -> bool:
    """Whether pay is in the dollars of Taiwan, Hong Kong or Macao, which are also called 元."""
    if source and (board := find_board(source)):
        return board.currency != "CNY"
    if source and source.endswith(_OTHER_DOMAINS):
        return True
    return province in _OTHER_PROVINCES if province else traditional


@lru_cache(maxsize=4096)
def _units(text: str) -> tuple[str, str, str]:
    """The scale, the period and the foreign currency that a header or cell names."""
    text = fold(text)
    currency = _FOREIGN.search(text)
    scale, period = (
        next((unit for unit, signs in units if re.search(signs, text)), "") for units in (_SCALES, _PERIODS)
    )
    return scale, period, currency[0] if currency else ""
