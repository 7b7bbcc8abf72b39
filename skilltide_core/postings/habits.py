"""What only a whole column shows: the order of day and month, and whether its URLs and ids name single jobs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from skilltide_core.postings.columns import TEXT_FIELDS
from skilltide_core.postings.fields.dates import day_first_evidence, parse_time
from skilltide_core.postings.identity import canonical_url
from skilltide_core.postings.rows import Row
from skilltide_core.postings.values import SHORT, cell_text, comparable, remembered

_TWO_ORDERS = re.compile(r"(?<![\d/.-])\d\d?[/.-]\d\d?[/.-]\d\d")
#: Rows crawled closer together than this are not one job before and after an edit.
_ONE_VISIT = timedelta(minutes=30)


@dataclass(frozen=True)
class Habits:
    day_first: bool | None = None
    #: Some dates could be read in either order, and none shows which.
    unsettled: bool = False
    #: The id column only numbers the rows.
    counted: bool = False
    #: Of `url` and `id`, those whose values stand for companies or searches.
    shared_fields: frozenset[str] = frozenset()


def find_habits(sample: Sequence[Row], rest: Iterable[Row]) -> Habits:
    """Goes beyond the sample only for a date that settles the order, and only where one is needed."""
    shared = frozenset(field for field in ("url", "id") if _is_shared(sample, field))
    evidence = set(map(_evidence, _dates(sample))) - {None}
    needed = any(
        is_ambiguous_date(_first(row, field)[:SHORT]) for row in sample for field in ("posted_on", "crawled_at")
    )
    if needed and not evidence:
        evidence = {next((found for found in map(_evidence, _dates(rest)) if found is not None), None)}
    day_first = evidence.pop() if len(evidence) == 1 else None
    return Habits(day_first, needed and day_first is None, _is_counted(sample), shared)


@remembered
def is_ambiguous_date(typed: str) -> bool:
    """True of `03/04/2024`."""
    return bool(_TWO_ORDERS.search(typed)) and parse_time(typed, None) is None and parse_time(typed, True) is not None


_evidence = remembered(day_first_evidence)


def _dates(rows: Iterable[Row]) -> Iterator[str]:
    """Cells of any column that begin with a day and a month: one program wrote them all."""
    for row in rows:
        yield from (cell for cell in row.cells if type(cell) is str and len(cell) < 30 and _TWO_ORDERS.match(cell))


def _first(row: Row, *fields: str) -> str:
    indexes = (index for field in fields for index in row.layout.fields.get(field, ()))
    return next(filter(None, (cell_text(row.cells[index]) for index in indexes)), "")


def _is_counted(sample: Sequence[Row]) -> bool:
    """Rising whole numbers, most of them one more than the last: rows may have been filtered out."""
    ids = [comparable(typed) for row in sample if (typed := _first(row, "id"))]
    if len(ids) < 2 or not all(typed.isdecimal() and len(typed) < 10 for typed in ids):
        return False
    steps = [int(second) - int(first) for first, second in pairwise(ids)]
    return 2 * steps.count(1) > len(steps)


def _is_shared(sample: Sequence[Row], field: str) -> bool:
    """Whether different jobs share the column's values as a rule.

    A few that do are edits. Judging them one by one would make an id depend on what else is in the file.
    """
    rows: dict[tuple[str, str], list[Row]] = {}
    for row in sample:
        if typed := _first(row, field):
            owner = f"{_first(row, 'source')} {_first(row, 'company')}"
            key = (canonical_url(typed) or "", "") if field == "url" else (typed, owner)
            rows.setdefault(key, []).append(row)
    shared = [same for key, same in rows.items() if key[0] and any(_differ(same[0], other) for other in same[1:])]
    crowded = sum(len({comparable(_first(row, "title")) for row in same}) > 3 for same in shared)
    return crowded > 2 or 3 * sum(map(len, shared)) > max(sum(map(len, rows.values())), 6)


def _differ(one: Row, other: Row) -> bool:
    """Whether two rows are different jobs, rather than one job before and after an edit."""

    def differs(*fields: str) -> bool:
        first, second = _first(one, *fields), _first(other, *fields)
        if first == second:
            return False
        first, second = comparable(first), comparable(second)
        return first not in second and second not in first

    elsewhere = differs(*TEXT_FIELDS) and (differs("company") or differs("city") or not _first(one, "title"))
    if not differs("title") and not elsewhere:
        return False
    first, second = (parse_time(_first(row, "crawled_at")) for row in (one, other))
    return not (first and second and abs(first - second) > _ONE_VISIT) or (differs("title") and elsewhere)
