"""Pay, in yuan a month."""

import re
from typing import NamedTuple


class Salary(NamedTuple):
    low: float | None
    high: float | None
    months: int | None = None


def parse_salary(typed: str, source: str | None = None) -> Salary | None:
    found = re.fullmatch(r"(\d+)k?-(\d+)(k?)", typed.lower())
    scale = 1000 if found and found[3] else 1
    return Salary(float(found[1]) * scale, float(found[2]) * scale) if found else None
