"""Single values as text, for standard output and for files alike."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import count
from typing import Any

import orjson

#: A spreadsheet would run a CSV cell that starts with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def defused(text: str) -> str:
    """The apostrophe keeps a would-be formula text."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def to_json(value: Any) -> bytes:
    return orjson.dumps(
        value, default=lambda odd: float(odd) if isinstance(odd, Decimal) else str(odd), option=orjson.OPT_NON_STR_KEYS
    )


def distinct(names: Iterable[str], longest: int = 1000) -> list[str]:
    """With a number after each name that repeats an earlier one in any case."""
    taken: dict[str, str] = {}
    for name in names:
        endings = (f"_{number}" if number else "" for number in count())
        spellings = (name[: longest - len(ending)] + ending for ending in endings)
        spelling = next(spelling for spelling in spellings if spelling.lower() not in taken)
        taken[spelling.lower()] = spelling
    return list(taken.values())
