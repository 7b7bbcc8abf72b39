"""Months, quarters and years, as users write them and as results name them."""

import re
from enum import StrEnum
from typing import NamedTuple

from skilltide_core.errors import SkilltideError
from skilltide_core.folding import fold

_PERIOD = re.compile(
    r"(?P<year>(?:19|20)\d\d)(?:[-/.年]?(?:(?P<month>0?[1-9]|1[0-2])月?|q(?P<quarter>[1-4])|h(?P<half>[12]))|年)?"
)
_RANGE_SIGN = re.compile(r"\.\.|[:~]")


class Period(StrEnum):
    month = "month"
    quarter = "quarter"
    year = "year"

    @property
    def sql(self) -> str:
        """`2025-02`, `2025-Q1` or `2025`, from the column `month`."""
        quarter = "month[1:4] || '-Q' || ((month[6:7]::INT + 2) // 3)"
        return {"month": "month", "quarter": quarter, "year": "month[1:4]"}[self]

    def of(self, month: str) -> str:
        return {"month": month, "quarter": f"{month[:4]}-Q{(int(month[5:]) + 2) // 3}", "year": month[:4]}[self]

    def between(self, first: str, last: str) -> list[str]:
        """Every period from one to the other, both included."""
        months = range(month_number(parse_months(first).first), month_number(parse_months(last).last) + 1)
        return list(dict.fromkeys(self.of(month_name(number)) for number in months))


class Months(NamedTuple):
    """A run of months, both ends included."""

    first: str = "0000-01"
    last: str = "9999-12"

    def holds(self, month: str) -> bool:
        return self.first <= month <= self.last

    def __str__(self) -> str:
        ends = ("" if end in Months() else end for end in self)
        return self.first if self.first == self.last else "..".join(ends)


def month_number(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:]) - 1


def month_name(number: int) -> str:
    return f"{number // 12:04}-{number % 12 + 1:02}"


def find_months(typed: str | int) -> Months | None:
    """`2025-02`, `2025Q1`, `2025H1`, `2025`, or two of them around `..`."""
    ends = [_PERIOD.fullmatch(end) for end in _RANGE_SIGN.split(fold(str(typed)).replace(" ", ""), maxsplit=1)]
    if not (ends[0] and ends[-1]):
        return None
    months = Months(_months_of(ends[0]).first, _months_of(ends[-1]).last)
    if months.first > months.last:
        raise SkilltideError(f"{typed} ends before it begins.")
    return months


def parse_months(typed: str | int) -> Months:
    if months := find_months(typed):
        return months
    raise SkilltideError(f"{typed!r} is not a period.", "Write 2025-02, 2025Q1, 2025H1, 2025 or 2024-06..2025-02.")


def _months_of(period: re.Match[str]) -> Months:
    lengths = (("month", 1), ("quarter", 3), ("half", 6))
    ordinal, length = next(((int(period[name]), length) for name, length in lengths if period[name]), (1, 12))
    first = int(period["year"]) * 12 + (ordinal - 1) * length
    return Months(month_name(first), month_name(first + length - 1))
