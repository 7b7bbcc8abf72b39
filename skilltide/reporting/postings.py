"""The figures that need single postings: which skills go together, and what they pay."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skilltide.analyses.answer import LEAST_ASKING, LEAST_POSTINGS, is_small
from skilltide.analyses.selection import PAY, Selection
from skilltide.analyses.vocabulary import Subject

LINKS_PER_SKILL = 3
PAY_SKILLS = 15


class Postings:
    """A row for each selected posting, and whether it asks for each of some skills. One query serves every view."""

    def __init__(self, selection: Selection, skills: Sequence[Subject]) -> None:
        snapshot = selection.snapshot
        self._column = {skill: index for index, skill in enumerate(skills)}
        self._rows = snapshot.keep(f"""
            SELECT row_number() OVER () - 1 AS number, posting_id, city, industry,
                   {PAY} AS pay
            FROM {selection.postings()}""")
        columns = snapshot.listing(["skill"], [[skill.name] for skill in skills], position=range(len(skills)))
        asked = snapshot.execute(f"""
            SELECT number, position
            FROM {selection.mentions()} JOIN {self._rows} USING (posting_id) JOIN {columns}""").fetchnumpy()
        self._asks = np.zeros((selection.total(), len(skills)), bool)
        self._asks[asked["number"], asked["position"]] = True

    def figures(self, view: Selection, skills: Sequence[Subject]) -> dict[str, Any]:
        places = {name: values for name, values in view.values.items() if name in ("city", "industry")}
        condition = " AND ".join(view.snapshot.one_of(*place) for place in places.items()) or "true"
        rows = view.snapshot.execute(f"SELECT number, coalesce(pay, 0) FROM {self._rows} WHERE {condition}")
        numbers, pay = map(np.asarray, rows.fetchnumpy().values())
        asks = self._asks[np.ix_(numbers, np.array([self._column[skill] for skill in skills], int))]
        return {"network": _network(asks, skills), "pay": _pay(asks[pay > 0], pay[pay > 0], skills[:PAY_SKILLS])}


def _network(asks: np.ndarray, skills: Sequence[Subject]) -> dict[str, Any]:
    """Each skill is linked to those with the highest lift above 1."""
    counted = asks.astype(float)
    together = counted.T @ counted
    alone = together.diagonal()
    lift = together * len(asks) / np.outer(alone, alone)
    eligible = (lift > 1) & (together >= min(LEAST_ASKING, len(asks) / 5)) & ~np.eye(len(skills), dtype=bool)
    pairs = {
        (min(one, other), max(one, other))
        for one, lifts in enumerate(lift * eligible)
        for other in np.argsort(-lifts, kind="stable")[:LINKS_PER_SKILL].tolist()
        if eligible[one, other]
    }
    return {
        "skills": [[skill.name, skill.type, int(count)] for skill, count in zip(skills, alone, strict=True)],
        "links": [
            [*pair, int(together[pair]), round(float(lift[pair]), 2), is_small(together[pair], len(asks))]
            for pair in sorted(pairs)
        ],
    }


def _pay(asks: np.ndarray, pay: np.ndarray, skills: Sequence[Subject]) -> dict[str, Any] | None:
    if not len(pay):
        return None
    rows = [
        [skill.name, len(paid), *np.percentile(paid, [25, 50, 75]).round().tolist(), len(paid) < LEAST_POSTINGS]
        for index, skill in enumerate(skills)
        if len(paid := pay[asks[:, index]])
    ]
    return {"postings": len(pay), "median": round(float(np.median(pay))), "skills": rows}
