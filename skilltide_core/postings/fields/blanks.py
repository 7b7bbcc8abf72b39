"""Cells that state no value, as opposed to a value that was not understood."""

import re
from functools import cache

from skilltide_core.folding import fold
from skilltide_core.postings.fields.cells import LONGEST_CELL, folded, parts
from skilltide_core.postings.fields.tables import listed, read_table

_LONGEST_PHRASE = 40
_ONLY_PUNCTUATION = re.compile(r"""[\s\-‐-―−_/\\|.。,、;:?·*~'"()\[\]{}\u200b\ufeff]*""")
_LABEL = re.compile(r"^[^:\d]{1,8}: ?")


@cache
def _phrases() -> dict[str, frozenset[str]]:
    return {row["field"]: frozenset(map(fold, listed(row["phrases"]))) for row in read_table("no_value")}


def is_blank(typed: str) -> bool:
    """Whether a cell is empty, or holds what a program or a person writes for empty: `Null`, `-`, `暂无`."""
    cell = typed.strip()
    if len(cell) > _LONGEST_PHRASE:
        return False
    cell = fold(cell)
    return cell in _phrases()["any"] or bool(_ONLY_PUNCTUATION.fullmatch(cell))


def states_nothing(field: str, typed: str) -> bool:
    """Whether a cell is blank or says, in the words usual for `field`, that there is no value: `面议`, `若干`.

    It is meant for cells that the field's parser gave None for.
    """
    if is_blank(typed):
        return True
    whole = folded(typed)
    if not whole:
        return len(typed) <= LONGEST_CELL
    phrases = _phrases()["any_parsed"].union(_phrases().get("posted_on" if field == "crawled_at" else field, ()))
    cell = _LABEL.sub("", whole, count=1)
    # These fields come first in a compound cell: `面议 72小时反馈`, `异地招聘, 本科`.
    values = re.split("[ ,;|·]", cell)[:1] if field in ("salary", "city", "industry") else parts(cell)
    if field == "headcount" and "若干" in cell:
        return True
    return cell in phrases or all(value in phrases or is_blank(value) for value in values)
