"""Single values as text, for standard output and for files alike."""

from decimal import Decimal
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
