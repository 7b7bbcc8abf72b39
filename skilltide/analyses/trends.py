"""A skill's share of postings over time: as crawled, and at a fixed mix of source and occupation."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from skilltide.analyses.answer import LEAST_POSTINGS, Answer, is_small
from skilltide.analyses.fixed_mix import STRATA, fixed_mix_shares, wilson_interval
from skilltide.analyses.periods import Period
from skilltide.analyses.selection import Selection
from skilltide.analyses.vocabulary import Subject

log = logging.getLogger("skilltide")

_SHARES = ("share", "share_low", "share_high", "fixed_share", "fixed_low", "fixed_high")
_FIGURES = {"postings": int, "total_postings": int, **dict.fromkeys(_SHARES, float), "small": bool}


class History(NamedTuple):
    """Counts with a row for each stratum and a column for each period, those without postings included."""

    periods: list[str]
    totals: np.ndarray
    asking: dict[Subject, np.ndarray]


def history(selection: Selection, subjects: Sequence[Subject], period: Period = Period.month) -> History:
    snapshot, dated = selection.snapshot, selection.during()
    cell = f"{period.sql}, {', '.join(STRATA)}"
    sizes = snapshot.rows(
        f"SELECT {cell}, sum(total_postings) FROM {selection.totals('month', *STRATA)} GROUP BY ALL ORDER BY ALL"
    )
    if undated := sum(size[-1] for size in sizes if size[0] is None):
        log.info("%s undated postings count in no %s.", f"{undated:,}", period)
    if not (sizes := [size for size in sizes if size[0] is not None]):
        return History([], np.zeros((0, 0)), {subject: np.zeros((0, 0)) for subject in subjects})
    columns = {name: index for index, name in enumerate(period.between(sizes[0][0], sizes[-1][0]))}
    rows = {stratum: index for index, stratum in enumerate(dict.fromkeys(size[1:-1] for size in sizes))}
    totals = np.zeros((len(rows), len(columns)))
    for name, *stratum, total in sizes:
        totals[rows[tuple(stratum)], columns[name]] = total
    asking = {(subject.name, subject.is_group): np.zeros_like(totals) for subject in subjects}
    counts = dated.asking("month", *STRATA, subjects=subjects)
    for skill, is_group, name, *stratum, postings in snapshot.rows(
        f"SELECT skill, type = 'group', {cell}, sum(postings) FROM {counts} GROUP BY ALL"
    ):
        asking[skill, is_group][rows[tuple(stratum)], columns[name]] = postings
    return History(list(columns), totals, {subject: asking[subject.name, subject.is_group] for subject in subjects})


def skill_trend(selection: Selection, subjects: Sequence[Subject], period: Period = Period.month) -> Answer:
    """A row for each subject and period. One without postings has nulls, so that a chart shows the gap."""
    past = history(selection, subjects, period)
    rows = [
        (name, subject.name, *figures)
        for subject, asking in past.asking.items()
        for name, figures in zip(past.periods, _figures(asking, past.totals), strict=True)
    ]
    answer = Answer({str(period): str, "skill": str, **_FIGURES}, rows)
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
