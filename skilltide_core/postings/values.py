"""One cell as it is stored, and as it is compared when rows are hashed."""

import ast
import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from skilltide_core.folding import fold
from skilltide_core.postings.fields.blanks import is_blank
from skilltide_core.postings.fields.dates import parse_time
from skilltide_core.postings.fields.text import clean_text
from skilltide_core.postings.identity import canonical_url
from skilltide_core.postings.rows import as_text

T = TypeVar("T")
_SHORT = 300
_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_DATE = re.compile(r"\d[-/.年 ]\s?\w+[-/.月 ,]+\d|[a-z]{3}\.? \d\d?,? \d{4}", re.IGNORECASE)
_LIST = re.compile(r"""\[(?:\s*+u?(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")\s*+(?:,|(?=\])))*+\s*+\]""")


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Calls a function of a cell once for each distinct value, without holding on to long cells."""
    cached = lru_cache(maxsize=2**15)(function)
    return lambda typed, *rest: cached(typed, *rest) if len(typed) <= _SHORT else function(typed, *rest)


def cell_text(cell: Any, joint: str = ",") -> str:
    """The cell's text, which is empty for `NULL` and its like. A list that Python printed is a list again."""
    text = (cell if type(cell) is str else as_text(cell, joint)).strip()
    if text[:1] == "[" and _LIST.fullmatch(text):
        try:
            with warnings.catch_warnings(action="ignore"):
                text = as_text(ast.literal_eval(text), joint).encode("utf-16", "surrogatepass").decode("utf-16").strip()
        except (SyntaxError, ValueError):
            pass
    return "" if len(text) < 20 and _is_blank(text) else text


_is_blank = lru_cache(maxsize=2**15)(is_blank)


@remembered
def stored(typed: str) -> str | None:
    """Without markup, watermark or contact details."""
    if typed.startswith(("http://", "https://")) and len(typed.split()) == 1 and (url := canonical_url(typed)):
        return url
    return clean_text(typed) if typed else None


@remembered
def comparable(text: str, day_first: bool | None = None) -> str:
    """The same however a program spelled the value: in any case, width or script, as any form of date or number."""
    folded = "".join(fold(text).split())
    if _NUMBER.fullmatch(folded):
        digits = folded.replace(",", "")
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    if len(text) < 40 and _DATE.search(text) and (moment := parse_time(text, day_first)):
        return str(moment.timestamp())
    return folded
