"""One cell as it is stored, and as it is compared when rows are hashed."""

import ast
import re
import warnings
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, TypeVar

from skilltide_core.folding import fold
from skilltide_core.postings.fields.blanks import is_blank
from skilltide_core.postings.fields.dates import parse_time
from skilltide_core.postings.fields.text import clean_text
from skilltide_core.postings.identity import canonical_url
from skilltide_core.postings.rows import as_text, is_link

#: Calls a function once for each distinct cell. Only short cells are passed to such a function.
remembered = lru_cache(maxsize=2**15)
SHORT = 1000

_NUMBER = re.compile(r"[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([,.\s'])[0-9]{3}(?:\2[0-9]{3}){0,5})(?:(?!\2)[.,]([0-9]{1,9}))?")
_DECIMAL_COMMA = re.compile(r"[0-9]{1,30},[0-9]{1,2}")
_DATE = re.compile(r"\d[-/.年 ]\s?\w+[-/.月 ,]+\d|[a-z]{3}\.? \d\d?,? \d{4}", re.IGNORECASE)
_LIST = re.compile(r"""\[(?:\s*+u?(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")\s*+(?:,|(?=\])))*+\s*+\]""")
_TOKEN = re.compile(r"[\w.~=-]+", re.ASCII)

Cell = TypeVar("Cell", bound=Hashable)
Result = TypeVar("Result")

_is_blank = remembered(is_blank)


def per_value(function: Callable[[Cell], Result], column: Sequence[Cell]) -> list[Result]:
    """As `map`, but with one call for each distinct cell."""
    results = {cell: function(cell) for cell in set(column)}
    return list(map(results.__getitem__, column))


def cell_text(cell: Any, joint: str = ",") -> str:
    """The cell's text, which is empty for `NULL` and its like. A list that Python printed is a list again."""
    text = (cell if type(cell) is str else as_text(cell, joint)).strip()
    if text[:1] == "[" and _LIST.fullmatch(text):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            text = as_text(ast.literal_eval(text), joint).encode("utf-16", "surrogatepass").decode("utf-16").strip()
    return "" if len(text) < 13 and _is_blank(text) else text


def cell_texts(column: Sequence[Any], joint: str) -> list[str]:
    texts = [cell if type(cell) is str else as_text(cell, joint) for cell in column]
    return per_value(partial(cell_text, joint=joint), texts)


def stored(typed: str) -> str | None:
    """The cell's text without markup, watermark or contact details."""
    return clean_text((is_link(typed) and canonical_url(typed)) or typed)


def stored_id(typed: str) -> str:
    """Masking would spoil an id that looks like a telephone number."""
    return typed if _TOKEN.fullmatch(typed) else stored(typed) or ""


def plain_number(text: str) -> str | None:
    """`12,500.0`, `12 500`, `12.500` and `1.25E+04` are all `12500`. None for anything but one number."""
    if grouped := _GROUPED.fullmatch(text):
        text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    elif not _NUMBER.fullmatch(text):
        return None
    digits = f"{Decimal(text):f}"
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def comparable(text: str, day_first: bool | None = None, *, dated: bool = False) -> str:
    """The same however a program spelled the value: in any case, width or script, as any form of date or number.

    In a column that is `dated`, a number may be a date too.
    """
    return _short_comparable(text, day_first, dated) if len(text) < 40 else "".join(fold(text).split())


@remembered
def _short_comparable(text: str, day_first: bool | None, dated: bool) -> str:
    folded = fold(text)
    if (dated or _DATE.search(folded)) and (moment := parse_time(text, day_first)):
        return str(moment.timestamp())
    return plain_number(folded) or "".join(folded.split())
