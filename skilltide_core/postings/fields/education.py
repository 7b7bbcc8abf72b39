"""The least degree that a posting accepts."""

import re
from functools import cache

from skilltide_core.folding import fold
from skilltide_core.postings.fields.cells import folded, parts
from skilltide_core.postings.fields.tables import listed, read_table

DEGREES = ("none", "junior_high", "high_school", "associate", "bachelor", "master", "doctor")

_ANY_DEGREE = re.compile(r"学历(?:要求)?[ :]*(?:不限|不拘|无要求|无$)|(?:不限|不拘|无需?|不要求)学历")
_END_OF_VALUE = re.compile("[-|丨·]")
_ONLY_ANY = re.compile(
    r"不限制?|不拘|无要求|无限制?|不要求|不作要求|均可|any|all|not required|no (?:requirements?|limit)"
)


@cache
def _spellings() -> tuple[re.Pattern[str], dict[str, str]]:
    degrees = {fold(name): row["degree"] for row in read_table("degrees") for name in listed(row["spellings"])}
    longest_first = "|".join(map(re.escape, sorted(degrees, key=len, reverse=True)))
    return re.compile(f"(?<![a-z])(?=[a-z])(?:{longest_first})(?![a-z])|(?![a-z])(?:{longest_first})"), degrees


def parse_education(typed: str) -> str | None:
    """One of `DEGREES`, from a cell that may hold other things too. `none` means that any degree will do."""
    cell = folded(typed)
    pattern, degrees = _spellings()
    if _ANY_DEGREE.search(cell):
        return "none"
    # A spelling without a degree is a word that only looks like one: 高中数学, 博士后工作站.
    named = [found for found in pattern.finditer(cell) if degrees[found[0]]]
    if named:
        # After the degree, a compound cell goes on to tags: `3-5年-硕士-大学合作`.
        end = _END_OF_VALUE.search(cell, named[0].end())
        accepted = (degrees[found[0]] for found in named if not end or found.start() < end.start())
        return min(accepted, key=DEGREES.index)
    unlimited = [part for part in parts(cell) if _ONLY_ANY.fullmatch(part)]
    # Beside other values, a bare 不限 is the degree only when experience is accounted for.
    alone = len(unlimited) == len(parts(cell)) or len(unlimited) > 1 or re.search(r"经验|\d年|应届", cell)
    return "none" if unlimited and alone else None
