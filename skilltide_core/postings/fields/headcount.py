"""The number of openings."""

import re

from skilltide_core.postings.fields.cells import folded, parts, with_digits

MOST_OPENINGS = 9999

_COUNT = r"(\d{1,6})(?:\.0+)? ?[人名位个]?(?: ?(?:-+|至|到) ?(\d{1,6}) ?[人名位个]?)?"
_LABELLED = re.compile(
    rf"(?:招聘?|招[募收录]|人数|名额|需求|headcount|openings?|hc)[ :]*{_COUNT}(?![\d.年届k千万天月-])"
)
_ALONE = re.compile(rf"{_COUNT} ?(以上|\+|左右|openings?|positions?|vacanc(?:y|ies))?")
# `50-99人` and `500人以上` are how boards give the size of an employer.
_LARGEST_RANGE = 30


def parse_headcount(typed: str) -> int | None:
    """From a cell that may hold other things too. A range gives its lower end; 若干 and 0 are unknown."""
    cell = with_digits(folded(typed))
    found = _LABELLED.search(cell)
    if not found:
        counted = [cell, *(part for part in parts(cell) if part.endswith(("人", "名")))]
        found = next(filter(None, map(_ALONE.fullmatch, counted)), None)
        if not found or ((found[2] or found[3] == "以上") and int(found[2] or found[1]) > _LARGEST_RANGE):
            return None
    return int(found[1]) if 0 < int(found[1]) <= MOST_OPENINGS else None
