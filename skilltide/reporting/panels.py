"""The figures of each panel for one selection, as plain values for the page."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from skilltide.analyses.answer import LEAST_POSTINGS, is_small
from skilltide.analyses.emergence import emerging_skills, find_windows
from skilltide.analyses.fixed_mix import fixed_mix_shares
from skilltide.analyses.periods import Period
from skilltide.analyses.selection import Selection
from skilltide.analyses.tail import long_tail
from skilltide.analyses.trends import are_full, skill_trend
from skilltide.analyses.vocabulary import Subject
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import STRATA

EMERGING_SKILLS = 6
LISTED_SOURCES = 8
_OFTEN_UNKNOWN = {
    **{column: column for column in ("month", "city", "industry", "source", "education")},
    **{"employer": "company_key", "pay": "coalesce(salary_min, salary_max)"},
}


def trend(selection: Selection, subjects: Sequence[Subject], period: Period) -> dict[str, Any] | None:
    """Each skill has a point for each period with postings. A run of periods without any is one null."""
    answer = skill_trend(selection, subjects, period).only(
        *(period, "total_postings", "postings", "fixed_share", "fixed_low", "fixed_high", "small")
    )
    if not answer.rows:
        return None
    length = len(answer.rows) // len(subjects)
    totals = [row[1] or 0 for row in answer.rows[:length]]
    kept = [index for index, total in enumerate(totals) if total or totals[index - 1]]
    series = []
    for start, subject in zip(range(0, len(answer.rows), length), subjects, strict=True):
        rows = (answer.rows[start + index] for index in kept)
        points = [[row[2], *map(_short, row[3:6]), int(row[6])] if row[1] else None for row in rows]
        series.append([subject.name, points])
    return {
        "periods": [answer.rows[index][0] if totals[index] else None for index in kept],
        "totals": [totals[index] for index in kept],
        "window": _busiest_run([totals[index] for index in kept]),
        "series": series,
    }


def _busiest_run(totals: list[int]) -> list[int]:
    """Where the chart opens, so that a stray posting years before the rest does not set its scales."""
    full = are_full(np.array(totals))
    runs = [list(run) for is_full, run in groupby(range(len(totals)), full.__getitem__) if is_full]
    run = max(runs, key=lambda run: sum(totals[index] for index in run))
    return [run[0], run[-1]] if len(run) >= 6 else [0, len(totals) - 1]


def emerging(selection: Selection) -> dict[str, Any] | None:
    """None where there are no two windows to compare."""
    try:
        windows = find_windows(selection)
    except SkilltideError:
        return None
    found = emerging_skills(selection, windows, EMERGING_SKILLS)
    shown = ("status", "postings_before", "postings_recent", "fixed_share_before", "fixed_share_recent", "small")
    rows = found.only("skill", "type", *shown).records()
    totals = (selection.during(months).total() for months in windows)
    return {"windows": list(map(str, windows)), "totals": list(totals), "skills": rows}


def heat_map(selection: Selection, cities: Sequence[str], skills: Sequence[Subject]) -> dict[str, Any] | None:
    """Shares at one mix of sources and occupations: the model of `trend`, with cities in place of periods."""
    selection, strata = selection.where(city=cities), ", ".join(STRATA)
    sizes = selection.snapshot.rows(
        f"SELECT city, {strata}, sum(total_postings) FROM {selection.totals('city', *STRATA)} GROUP BY ALL ORDER BY ALL"
    )
    if not (sizes and skills):
        return None
    cities = [city for city in cities if any(size[0] == city for size in sizes)]
    rows = {stratum: index for index, stratum in enumerate(dict.fromkeys(size[1:-1] for size in sizes))}
    totals = np.zeros((len(rows), len(cities)))
    asking = {skill.name: np.zeros_like(totals) for skill in skills}
    for city, *stratum, count in sizes:
        totals[rows[tuple(stratum)], cities.index(city)] = count
    for skill, city, *stratum, count in selection.snapshot.rows(f"""
            SELECT skill, city, {strata}, sum(postings) FROM {selection.asking("city", *STRATA, subjects=skills)}
            GROUP BY ALL"""):
        asking[skill][rows[tuple(stratum)], cities.index(city)] = count
    in_city, cells = totals.sum(axis=0), []
    for name, counts in asking.items():
        shares = zip(counts.sum(axis=0), in_city, *fixed_mix_shares(counts, totals), strict=True)
        row = [[int(n), _short(share), is_small(n, min(total, telling + 0.5))] for n, total, share, telling in shares]
        cells.append([name, row])
    return {"cities": cities, "totals": in_city.astype(int).tolist(), "skills": cells}


def tail(selection: Selection) -> dict[str, Any] | None:
    """The statistics, and the corners of the rank-frequency curve."""
    spectrum = selection.snapshot.rows(f"""
        SELECT asked, count(*) FROM (SELECT sum(postings) AS asked FROM {selection.asking()} GROUP BY skill)
        GROUP BY asked ORDER BY asked DESC""")
    if not spectrum:
        return None
    curve, rank = [], 0
    for asked, skills in spectrum:
        curve += [[at, asked] for at in sorted({rank + 1, rank + skills})]
        rank += skills
    return long_tail(selection).records()[0] | {"curve": curve}


def coverage(selection: Selection) -> dict[str, Any]:
    """Postings by source, with their first and last months, and how many lack each field."""
    unknown = ", ".join(f"count(*) - count({value})" for value in _OFTEN_UNKNOWN.values())
    sources = selection.snapshot.rows(f"""
        SELECT source, count(*), min(month), max(month), {unknown} FROM {selection.postings()}
        GROUP BY source ORDER BY 2 DESC, 1""")
    total = sum(source[1] for source in sources)
    return {
        "postings": total,
        "small": total < LEAST_POSTINGS,
        "sources": [source[:4] for source in sources[:LISTED_SOURCES]],
        "unknown": [[field, sum(source[at] for source in sources)] for at, field in enumerate(_OFTEN_UNKNOWN, 4)],
    }


def _short(share: float | None) -> float | None:
    return None if share is None or np.isnan(share) else round(float(share), 4)
