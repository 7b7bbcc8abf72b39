"""The figures that need single postings: which skills go together, and what they pay."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skilltide.analyses.answer import LEAST_ASKING, LEAST_POSTINGS, is_small
from skilltide.analyses.selection import PAY, Selection
from skilltide.analyses.vocabulary import Subject
from skilltide.exporting.streams import streamed

LINKS_PER_SKILL = 3
PAY_SKILLS = 15


class Tally:
    """What one view needs of its postings, which it is given a batch at a time."""

    def __init__(self, place: Mapping[str, str], skills: Sequence[Subject]) -> None:
        self.skills, self._place, self._postings = skills, place, 0
        self._together = np.zeros((len(skills), len(skills)))
        #: Of all the postings, and then of those that ask for each skill.
        self._pay: list[list[np.ndarray]] = [[] for _ in range(1 + len(skills[:PAY_SKILLS]))]

    def add(self, postings: pa.RecordBatch, asks: np.ndarray, columns: Mapping[str, int]) -> None:
        """`asks` has a row for each posting, and the column that `columns` gives for each skill."""
        here = np.ones(len(postings), bool)
        for column, value in self._place.items():
            here &= np.asarray(pc.equal(postings[column], value).fill_null(False))
        asks, pay = asks[here][:, [columns[skill.name] for skill in self.skills]], postings["pay"].to_numpy()[here]
        counted = asks.astype(np.float32)
        self._together += counted.T @ counted
        self._postings += len(asks)
        for amounts, asking in zip(self._pay, [True, *asks.T], strict=False):
            amounts.append(pay[asking & (pay > 0)])

    def figures(self) -> dict[str, Any]:
        pay = _pay(list(map(np.concatenate, self._pay)), self.skills)
        return {"network": _network(self._together, self._postings, self.skills), "pay": pay}


def fill(tallies: Sequence[Tally], selection: Selection) -> None:
    """One pass over the postings serves every view."""
    names = dict.fromkeys(skill.name for tally in tallies for skill in tally.skills)
    columns = {name: index for index, name in enumerate(names)}
    for postings in _batches(selection, list(names)):
        asks, asked = np.zeros((len(postings), len(columns)), bool), postings["asked"]
        asks[pc.list_parent_indices(asked).to_numpy(), asked.flatten().to_numpy()] = True
        for tally in tallies:
            tally.add(postings, asks, columns)


def _batches(selection: Selection, skills: Sequence[str]) -> Iterator[pa.RecordBatch]:
    snapshot = selection.snapshot
    numbered = snapshot.listing(["skill"], [[skill] for skill in skills], position=range(len(skills)))
    for part in selection.by_month():
        asked = f"SELECT posting_id, list(position) AS asked FROM {part.mentions()} JOIN {numbered} GROUP BY 1"
        rows = f"FROM {part.postings()} LEFT JOIN ({asked}) USING (posting_id)"
        yield from streamed(snapshot.execute(f"SELECT city, industry, coalesce({PAY}, 0) AS pay, asked {rows}"))


def _network(together: np.ndarray, postings: int, skills: Sequence[Subject]) -> dict[str, Any]:
    """Each skill is linked to those with the highest lift above 1."""
    alone = together.diagonal()
    lift = together * postings / np.outer(alone, alone)
    eligible = (lift > 1) & (together >= min(LEAST_ASKING, postings / 5)) & ~np.eye(len(skills), dtype=bool)
    pairs = {
        (min(one, other), max(one, other))
        for one, lifts in enumerate(lift * eligible)
        for other in np.argsort(-lifts, kind="stable")[:LINKS_PER_SKILL].tolist()
        if eligible[one, other]
    }
    return {
        "skills": [[skill.name, skill.type, int(count)] for skill, count in zip(skills, alone, strict=True)],
        "links": [
            [*pair, int(together[pair]), round(float(lift[pair]), 2), is_small(together[pair], postings)]
            for pair in sorted(pairs)
        ],
    }


def _pay(amounts: list[np.ndarray], skills: Sequence[Subject]) -> dict[str, Any] | None:
    pay, *by_skill = amounts
    if not len(pay):
        return None
    rows = [
        [skill.name, len(paid), *np.percentile(paid, [25, 50, 75]).round().tolist(), len(paid) < LEAST_POSTINGS]
        for skill, paid in zip(skills, by_skill, strict=False)
        if len(paid)
    ]
    return {"postings": len(pay), "median": round(float(np.median(pay))), "skills": rows}
