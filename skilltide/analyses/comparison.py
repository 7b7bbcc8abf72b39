"""Two cities, industries or periods side by side, at one mix of source and occupation."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from skilltide.analyses.answer import LEAST_POSTINGS, Answer, is_small, row_limit
from skilltide.analyses.filters import DIMENSIONS, find_value, listed, parse_value, stored_value, unknown_name
from skilltide.analyses.fixed_mix import common_mix, effective_postings
from skilltide.analyses.inference import difference_interval
from skilltide.analyses.periods import find_months, parse_months
from skilltide.analyses.selection import Selection
from skilltide.analyses.vocabulary import Subject
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import STRATA

log = logging.getLogger("skilltide")

KINDS = ("period", *DIMENSIONS)
_SIDE = {
    **{"postings": int, "total_postings": int, "share": float, "location_quotient": float},
    **{"fixed_share": float, "fixed_quotient": float},
}
_COLUMNS = {
    **{"skill": str, "type": str, "a": str, "b": str},
    **{f"{name}_{side}": kind for side in "ab" for name, kind in _SIDE.items()},
    **{"difference": float, "difference_low": float, "difference_high": float, "small": bool},
}
#: Weights are summed as whole numbers of this size, so that the order of adding cannot change a result.
_UNIT = 2**56

Stratum = tuple[str | None, ...]


class Sides(NamedTuple):
    kind: str
    names: tuple[str, str]
    a: Selection
    b: Selection
    #: The postings that location quotients are relative to.
    market: Selection


def find_sides(selection: Selection, a: str, b: str, kind: str | None = None) -> Sides:
    """Read two names of one kind. Each may be a list with commas."""
    kind = kind or _kind_of(selection, *listed([a, b]))
    if kind not in KINDS:
        raise unknown_name("kind of name", kind, KINDS)
    if kind == "period":
        periods = [[parse_months(name) for name in listed(side)] for side in (a, b)]
        first, second = (selection.during(*months) for months in periods)
        names, market = [",".join(map(str, months)) for months in periods], selection.during()
    else:
        snapshot = selection.snapshot
        values = [[parse_value(snapshot, kind, name, selection.any_city) for name in listed(side)] for side in (a, b)]
        first, second = (selection.where(**{kind: side}) for side in values)
        others = {column: allowed for column, allowed in selection.values.items() if column != kind}
        names, market = [",".join(side) for side in values], replace(selection, values=others)
    return Sides(kind, (names[0], names[1]), first, second, market)


def _kind_of(selection: Selection, *names: str) -> str:
    if any(map(find_months, names)):
        return "period"
    # Industries are read so freely that `software` would be one, so names spelt as they are stored go first.
    for kind in ("city", "occupation", "source"):
        if all(stored_value(selection.snapshot, kind, name) for name in names):
            return kind
    found = {}
    for kind in DIMENSIONS:
        found[kind] = [find_value(selection.snapshot, kind, name) for name in names]
        if all(found[kind]):
            return kind
    if all(map(any, zip(*found.values(), strict=True))) and not selection.any_city:
        raise SkilltideError(
            f"{' and '.join(names)} are not of one kind.", "Compare two cities, two industries or the like."
        )
    if selection.any_city or any(found["city"]):
        return "city"
    if kind_of_one := next((kind for kind, values in found.items() if any(values)), None):
        return kind_of_one
    raise SkilltideError(
        f"{' and '.join(names)} are not two cities, provinces, industries, occupations, sources, job types or periods.",
        "Say which with --by, to get suggestions. For two skills, use `skilltide trend A B`.",
    )


def compare_sides(sides: Sides, subjects: Sequence[Subject] | None = None, limit: int | None = 20) -> Answer:
    """The largest differences first. `difference` is a's share less b's, at the fixed mix."""
    by = [column for column in STRATA if column != sides.kind]
    a, b = (_Side(side, by) for side in (sides.a, sides.b))
    for name, side in zip(sides.names, (a, b), strict=True):
        if not side.total:
            raise SkilltideError(f"No posting with a description passes the filters in {name}.")
    strata = sorted(a.sizes.keys() & b.sizes.keys(), key=str)
    weights = common_mix(a.sizes_of(strata), b.sizes_of(strata))
    mix = dict(zip(strata, weights.tolist(), strict=True))
    if not mix:
        log.warning("%s and %s have no source and occupation in common, so only raw shares are given.", *sides.names)
    snapshot, market = sides.a.snapshot, _Side(sides.market, by)
    found = snapshot.rows(f"""
        SELECT skill, type, coalesce(a.postings, 0) AS in_a, coalesce(a.fixed, 0) AS fixed_a,
               coalesce(b.postings, 0) AS in_b, coalesce(b.fixed, 0) AS fixed_b
        FROM {a.counts(mix, subjects)} a FULL JOIN {b.counts(mix, subjects)} b USING (skill, type)
        ORDER BY abs(fixed_a - fixed_b) DESC, abs(in_a / {a.total} - in_b / {b.total}) DESC, skill, type
        LIMIT {snapshot.bind(row_limit(limit))}""")
    shown = {row[:2] for row in found}
    found += [(s.name, s.type, 0, 0.0, 0, 0.0) for s in subjects or () if (s.name, s.type) not in shown]
    few = [Subject.of_skill(*skill) for skill in shown] if limit and not subjects else subjects
    in_market = {row[:2]: row[2:] for row in snapshot.rows(f"FROM {market.counts(mix, few)}")}
    effective_a, effective_b = (effective_postings(weights, side.sizes_of(strata)) for side in (a, b))
    rows = []
    for skill, kind, asking_a, fixed_a, asking_b, fixed_b in found[: row_limit(limit)]:
        overall, fixed_overall = in_market.get((skill, kind), (0, 0))
        row: list[Any] = [skill, kind, *sides.names]
        for total, asking, fixed in ((a.total, asking_a, fixed_a), (b.total, asking_b, fixed_b)):
            row += [asking, total, asking / total, _ratio(asking / total, overall / market.total)]
            row += [fixed if mix else None, _ratio(fixed, fixed_overall)]
        if mix:
            interval = difference_interval(np.array(fixed_a), effective_a, np.array(fixed_b), effective_b)
            row += [round(fixed_a - fixed_b, 9), *map(float, interval)]
        else:
            row += [None] * 3
        thin = min(effective_a, effective_b) < LEAST_POSTINGS - 0.5
        rows.append((*row, thin or is_small(min(asking_a, asking_b), min(a.total, b.total))))
    return Answer(_COLUMNS, rows)


def _ratio(share: float, overall: float) -> float | None:
    return share / overall if overall else None


class _Side:
    def __init__(self, selection: Selection, by: list[str]) -> None:
        self._selection, self._by = selection, by
        query = f"SELECT {', '.join(by)}, sum(total_postings) FROM {selection.totals(*by)} GROUP BY ALL"
        self.sizes: dict[Stratum, int] = {row[:-1]: row[-1] for row in selection.snapshot.rows(query)}
        self.total = sum(self.sizes.values())

    def sizes_of(self, strata: list[Stratum]) -> np.ndarray:
        return np.array([self.sizes[stratum] for stratum in strata], float)

    def counts(self, mix: dict[Stratum, float], subjects: Sequence[Subject] | None) -> str:
        """For each skill and type: the postings that ask for it, and its share at the mix."""
        weights = [round(mix.get(stratum, 0) / size * _UNIT) for stratum, size in self.sizes.items()]
        strata = self._selection.snapshot.listing(self._by, self.sizes, weight=weights)
        return f"""(SELECT skill, type, sum(postings) AS postings, round(sum(postings * weight) / {_UNIT}, 9) AS fixed
                    FROM {self._selection.asking(*self._by, subjects=subjects)} JOIN {strata} GROUP BY ALL)"""
