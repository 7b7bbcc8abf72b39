"""A skill's share of postings over time: as crawled, and at a fixed mix of source and occupation."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from skilltide.analyses.answer import LEAST_POSTINGS, Answer, is_small
from skilltide.analyses.fixed_mix import fixed_mix_shares
from skilltide.analyses.inference import wilson_interval
from skilltide.analyses.periods import Period
from skilltide.analyses.selection import Selection
from skilltide.analyses.vocabulary import Subject
from skilltide_core.warehouse.tables import STRATA

log = logging.getLogger("skilltide")

_SHARES = ("share", "share_low", "share_high", "fixed_share", "fixed_low", "fixed_high")
_FIGURES = {"postings": int, "total_postings": int, **dict.fromkeys(_SHARES, float), "small": bool}


class Sizes(NamedTuple):
    strata: list[tuple[str | None, ...]]
    #: Every period from the first with postings to the last.
    periods: list[str]
    #: Postings, with a row for each stratum and a column for each period.
    totals: np.ndarray

    def without_gaps(self) -> "Sizes":
        present = np.flatnonzero(self.totals.sum(axis=0))
        return Sizes(self.strata, [self.periods[index] for index in present], self.totals[:, present])


def are_full(totals: np.ndarray) -> np.ndarray:
    """Which months hold more than a stray posting or two, given their totals. In a small warehouse, a few will do."""
    return (totals > 0) & (totals >= min(LEAST_POSTINGS, totals.max(initial=0) / 10))


def stratum_sizes(selection: Selection, period: Period = Period.month) -> Sizes:
    cells = selection.snapshot.rows(f"""
        SELECT {period.sql}, {", ".join(STRATA)}, sum(total_postings) FROM {selection.totals("month", *STRATA)}
        GROUP BY ALL ORDER BY ALL""")
    if undated := sum(cell[-1] for cell in cells if cell[0] is None):
        log.info("%s undated postings count in no %s.", f"{undated:,}", period)
    cells = [cell for cell in cells if cell[0] is not None]
    strata = list(dict.fromkeys(cell[1:-1] for cell in cells))
    periods = period.between(cells[0][0], cells[-1][0]) if cells else []
    return Sizes(strata, periods, _matrix(strata, periods, cells))


def stratum_counts(
    selection: Selection, subjects: Sequence[Subject], sizes: Sizes, period: Period = Period.month
) -> dict[Subject, np.ndarray]:
    """The postings that ask for each subject, in the shape of `sizes.totals`."""
    cells = defaultdict(list)
    for skill, is_group, *cell in selection.snapshot.rows(f"""
            SELECT skill, type = 'group', {period.sql}, {", ".join(STRATA)}, sum(postings)
            FROM {selection.during().asking("month", *STRATA, subjects=subjects)} GROUP BY ALL"""):
        cells[skill, is_group].append(cell)
    return {s: _matrix(sizes.strata, sizes.periods, cells[s.name, s.is_group]) for s in subjects}


def _matrix(strata: list[tuple[str | None, ...]], periods: list[str], cells: Sequence[Sequence[Any]]) -> np.ndarray:
    rows, columns = ({name: index for index, name in enumerate(names)} for names in (strata, periods))
    matrix = np.zeros((len(strata), len(periods)))
    for period, *stratum, count in cells:
        matrix[rows[tuple(stratum)], columns[period]] = count
    return matrix


def skill_trend(selection: Selection, subjects: Sequence[Subject], period: Period = Period.month) -> Answer:
    """A row for each subject and period. One without postings has nulls, so that a chart shows the gap."""
    sizes = stratum_sizes(selection, period)
    rows = [
        (name, subject.name, subject.type, *figures)
        for subject, asking in stratum_counts(selection, subjects, sizes, period).items()
        for name, figures in zip(sizes.periods, _figures(asking, sizes.totals), strict=True)
    ]
    answer = Answer({str(period): str, "skill": str, "type": str, **_FIGURES}, rows)
    if any(row["share"] is not None and row["fixed_share"] is None for row in answer.records()):
        log.info("fixed_share is empty where a %s shares no source and occupation with the rest.", period)
    return answer


def _figures(asking: np.ndarray, totals: np.ndarray) -> list[tuple[Any, ...]]:
    hits, postings = asking.sum(axis=0), totals.sum(axis=0)
    known = np.where(postings > 0, postings, np.nan)
    fixed = fixed_mix_shares(asking, totals)
    raw = (hits / known, *wilson_interval(hits / known, known))
    shares = np.column_stack([*raw, *np.round([fixed.share, *wilson_interval(*fixed)], 9)]).tolist()
    return [
        (
            int(hit),
            int(total),
            *(None if np.isnan(x) else x for x in row),
            is_small(hit, total) or n < LEAST_POSTINGS - 0.5,
        )
        if total
        else (None,) * len(_FIGURES)
        for hit, total, row, n in zip(
            hits.tolist(), postings.tolist(), shares, fixed.effective_postings.tolist(), strict=True
        )
    ]
