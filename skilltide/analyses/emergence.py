"""Rising, falling and newly seen skills, with false discoveries controlled."""

import logging
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from skilltide.analyses.answer import LEAST_ASKING, Answer, is_small, row_limit
from skilltide.analyses.change import Change, Counts
from skilltide.analyses.filters import unknown_name
from skilltide.analyses.fixed_mix import common_mix, effective_postings
from skilltide.analyses.groups import GROUP
from skilltide.analyses.inference import difference_interval, q_values
from skilltide.analyses.periods import Months, parse_months
from skilltide.analyses.selection import EMPLOYER, Selection
from skilltide.analyses.trends import Sizes, are_full, stratum_sizes
from skilltide.analyses.vocabulary import Subject
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import STRATA

log = logging.getLogger("skilltide")

STATUSES = ("new", "rising", "falling")
RECENT_MONTHS, EARLIER_MONTHS = 3, 12
#: With fewer employers than this, the question is about those employers, and each text counts as a voice of its own.
LEAST_EMPLOYERS = 30

_WINDOW = {"postings": int, "total_postings": int, "fixed_share": float}
_COLUMNS = {
    **{"skill": str, "type": str, "status": str, "in_table": bool, "first_month": str, "before": str, "recent": str},
    **{f"{name}_{window}": kind for window in ("before", "recent") for name, kind in _WINDOW.items()},
    **dict.fromkeys(("difference", "difference_low", "difference_high", "design_effect", "q_value"), float),
    "small": bool,
}


class Windows(NamedTuple):
    before: Months
    recent: Months


def find_windows(selection: Selection, before: str | None = None, recent: str | None = None) -> Windows:
    """By default, the last three full months, and the twelve before them."""
    totals = selection.during().totals("month")
    sizes = dict(selection.snapshot.rows(f"SELECT month, sum(total_postings) FROM {totals} GROUP BY 1 ORDER BY 1"))
    months, full = list(sizes), list(compress(sizes, are_full(np.array(list(sizes.values())))))
    full = full if len(full) > 1 else months
    early = parse_months(before) if before else None
    latest = [month for month in full if not early or month > early.last]
    latest = latest[-max(min(RECENT_MONTHS, len(full) // 2), 1) :]
    late = parse_months(recent) if recent else Months(latest[0], latest[-1]) if latest else None
    if late and not early and (earlier := [month for month in full if month < late.first][-EARLIER_MONTHS:]):
        early = Months(earlier[0], earlier[-1])
    if early and late and early.last >= late.first:
        raise SkilltideError(f"The earlier window, {early}, must end before the recent one, {late}, begins.")
    if not (early and late and any(map(early.holds, months)) and any(map(late.holds, months))):
        have = f"cover {Months(months[0], months[-1])}" if months else "have no dates"
        raise SkilltideError("A change needs postings in an earlier and in a recent month.", f"Those selected {have}.")
    return Windows(early, late)


def emerging_skills(
    selection: Selection,
    windows: Windows,
    limit: int | None = 10,
    fdr: float = 0.05,
    status: str | None = None,
    subjects: Sequence[Subject] | None = None,
) -> Answer:
    """Up to `limit` discoveries of each status, the largest change first."""
    if not 0 < fdr < 1:
        raise SkilltideError(f"The false discovery rate is {fdr}.", "Give a share between 0 and 1, such as 0.05.")
    if status not in (None, *STATUSES):
        raise unknown_name("status", str(status), STATUSES)
    both = selection.during(*windows)
    sizes = stratum_sizes(both).without_gaps()
    recent = np.array([windows.recent.holds(month) for month in sizes.periods])
    early, late = sizes.totals[:, ~recent].sum(axis=1), sizes.totals[:, recent].sum(axis=1)
    if not (mix := common_mix(early, late)).any():
        log.warning(
            "%s and %s have no source and occupation in common. Name others with --before and --recent.", *windows
        )
        return Answer(_COLUMNS, [])

    skills, counts = _counts(both, sizes, subjects)
    change = Change(counts, len(skills), sizes.totals, recent)
    tested, clustering, q = change.asking >= LEAST_ASKING, np.ones(len(skills)), np.ones(len(skills))
    # Clustering only raises p-values, so it is measured only for skills that would pass without it.
    q[tested] = q_values(change.p_values(clustering)[tested])
    if len(passing := np.flatnonzero(q <= fdr)):
        candidates = [selection.vocabulary.of_row(*skills[index]) for index in passing]
        clustering[passing] = _clustering(both, windows, sizes, early, late, candidates)
        q[tested] = q_values(np.where(q <= fdr, change.p_values(clustering), 1)[tested])
    found = np.flatnonzero(q <= fdr).tolist()
    log.info("%s against %s: %d of %d skills changed.", windows.recent, windows.before, len(found), tested.sum())

    difference, effects = (change.recent_share - change.earlier_share).round(9), change.design_effects(clustering)
    effective = [effective_postings(mix, totals) / effects for totals in (late, early)]
    low, high = difference_interval(change.recent_share, effective[0], change.earlier_share, effective[1])
    asking = [
        np.bincount(counts.skill, counts.postings * side[counts.month], len(skills)) for side in (~recent, recent)
    ]
    first_months = _first_months(selection, [selection.vocabulary.of_row(*skills[index]) for index in found])
    new_from = min(sizes.periods[len(sizes.periods) // 2], windows.recent.first)
    rows: dict[str, list[tuple]] = {name: [] for name in STATUSES}
    for index in sorted(found, key=lambda index: (-abs(difference[index]), skills[index])):
        skill, kind = skills[index]
        its_status = "falling" if difference[index] < 0 else "new" if first_months[skill] >= new_from else "rising"
        known = selection.vocabulary.names.resolve(skill)
        before, since = int(asking[0][index]), int(asking[1][index])
        rows[its_status].append(
            (
                *(skill, kind, its_status, kind == GROUP or bool(known and known.type), first_months[skill]),
                *map(str, windows),
                *(before, int(early.sum()), float(change.earlier_share[index])),
                *(since, int(late.sum()), float(change.recent_share[index])),
                *(float(f"{figures[index]:.6g}") for figures in (difference, low, high, effects, q)),
                is_small(change.asking[index] / effects[index], min(side[index] for side in effective)),
            )
        )
    wanted = [status] if status else STATUSES
    return Answer(_COLUMNS, [row for name in wanted for row in rows[name][: row_limit(limit)]])


def _counts(
    selection: Selection, sizes: Sizes, subjects: Sequence[Subject] | None
) -> tuple[list[tuple[str, str]], Counts]:
    snapshot, asking = selection.snapshot, selection.asking("month", *STRATA, subjects=subjects)
    common = f"SELECT skill, type FROM {asking} GROUP BY ALL HAVING sum(postings) >= {LEAST_ASKING}"
    skills = snapshot.keep(f"SELECT *, row_number() OVER (ORDER BY skill) - 1 AS number FROM ({common})")
    strata = snapshot.listing(STRATA, sizes.strata, stratum=range(len(sizes.strata)))
    months = snapshot.listing(["month"], [[month] for month in sizes.periods], period=range(len(sizes.periods)))
    columns = snapshot.execute(f"""
        SELECT number, stratum, period, sum(postings)::BIGINT
        FROM {asking} JOIN {skills} USING (skill) JOIN {strata} JOIN {months} GROUP BY ALL ORDER BY ALL""").fetchnumpy()
    return snapshot.rows(f"SELECT skill, type FROM {skills} ORDER BY number"), Counts(
        *map(np.asarray, columns.values())
    )


def _clustering(
    selection: Selection, windows: Windows, sizes: Sizes, early: np.ndarray, late: np.ndarray, skills: list[Subject]
) -> list[float]:
    """For each skill, the variance of the change with employers as the units, over that with postings as the units.

    A posting pulls the change one way or the other by its window. An employer seen in one window only could as well
    have come in the other, so its postings get the average pull.
    """
    snapshot = selection.snapshot
    strata = snapshot.listing(STRATA, sizes.strata, early=early.astype(int).tolist(), late=late.astype(int).tolist())
    shared = f"{selection.postings()} JOIN {strata} WHERE early > 0 AND late > 0"
    [(employers,)] = snapshot.rows(f"SELECT count(DISTINCT {EMPLOYER}) FROM {shared}")
    pulls = snapshot.keep(f"""
        SELECT posting_id, unit,
               CASE WHEN min(is_recent) OVER units < max(is_recent) OVER units THEN is_recent - lateness
                    ELSE sqrt(lateness * (1 - lateness)) END AS pull
        FROM (SELECT posting_id, hash({EMPLOYER if employers >= LEAST_EMPLOYERS else "text_id"}) AS unit,
                     (month >= {snapshot.bind(windows.recent.first)})::INT AS is_recent,
                     late / (early + late) AS lateness
              FROM {shared})
        WINDOW units AS (PARTITION BY unit)""")
    # Sums of squares of (asks - share) * pull, expanded so that only the postings that ask are visited.
    rows = snapshot.rows(f"""
        WITH units AS (SELECT unit, sum(pull) AS whole, sum(pull * pull) AS squares, count(*) AS size
                       FROM {pulls} GROUP BY unit),
             every AS (SELECT sum(whole * whole) AS by_unit, sum(squares) AS by_posting, sum(size) AS total FROM units),
             asked AS (SELECT skill, unit, sum(pull) AS part, sum(pull * pull) AS own, count(*) AS postings
                       FROM {selection.mentions(skills)} JOIN {pulls} USING (posting_id) GROUP BY ALL)
        SELECT skill, (parts - 2 * share * crossed + share * share * by_unit)
                      / ((1 - 2 * share) * own + share * share * by_posting)
        FROM (SELECT skill, sum(part * part) AS parts, sum(part * whole) AS crossed, sum(own) AS own,
                     sum(postings) / (SELECT total FROM every) AS share
              FROM asked JOIN units USING (unit) GROUP BY skill), every""")
    effects = dict(rows)
    return [max(round(effects[skill.name], 6), 1) for skill in skills]


def _first_months(selection: Selection, skills: list[Subject]) -> dict[str, str]:
    asking = selection.during().asking("month", subjects=skills)
    return dict(selection.snapshot.rows(f"SELECT skill, min(month) FROM {asking} GROUP BY skill")) if skills else {}
