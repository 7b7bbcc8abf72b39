"""How demand spreads over skills: the stored `long_tail` table, or the same statistics for any other selection."""

from enum import StrEnum
from typing import Any

import pyarrow as pa

from skilltide.analyses.answer import LEAST_POSTINGS, Answer
from skilltide.analyses.selection import Selection
from skilltide_core.warehouse.long_tail import RAREFIED_MENTIONS, tails
from skilltide_core.warehouse.tables import LONG_TAIL

_TYPES = {pa.string(): str, pa.int64(): int, pa.float64(): float}
_STORED = {field.name: _TYPES[field.type] for field in LONG_TAIL.columns}
_PLACES = ("city", "industry")


class Level(StrEnum):
    all = "all"
    city = "city"
    industry = "industry"
    city_industry = "city_industry"


def long_tail(selection: Selection, by: Level = Level.all) -> Answer:
    """A row for each city or industry, largest first. One city or industry among the filters is named in every row."""
    single = [place for place in _PLACES if len(selection.values.get(place, ())) == 1]
    places = [place for place in _PLACES if place in by or place in single]
    level, months = "_".join(places) or "all", selection.months
    period = "all" if months is None else ",".join(map(str, months))
    one_period = months is None or (len(months) == 1 and months[0].first == months[0].last)
    if one_period and set(selection.values) <= set(places) and selection.counted(*places) and not selection.skill_types:
        groups = _stored(selection, level, period)
    else:
        computed = tails(selection.snapshot.rows, selection.totals(*places), selection.asking(*places), places)
        groups = [group | {"level": level, "period": period} for group in computed]
    groups.sort(key=lambda group: (-group["postings"], *(group[place] for place in places)))
    rows = [
        (*map(group.get, _STORED), group["postings"] < LEAST_POSTINGS or group["mentions"] < RAREFIED_MENTIONS)
        for group in groups
    ]
    return Answer(_STORED | {"small": bool}, rows)


def _stored(selection: Selection, level: str, period: str) -> list[dict[str, Any]]:
    snapshot = selection.snapshot
    tests = [snapshot.one_of(place, values) for place, values in selection.values.items()]
    table = snapshot.table(LONG_TAIL, period.__eq__)
    rows = snapshot.rows(f"FROM {table} WHERE {' AND '.join([f'level = {snapshot.bind(level)}', *tests])}")
    return Answer(_STORED, rows).records()
