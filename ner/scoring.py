"""The one scorer: exact character spans against labelled ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ner.labels import Labelled
from ner.tagging import Spans, Tagger


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


class Scores(NamedTuple):
    places: Score  # Of spans in the right place, whatever their type.
    typed: Score
    types: dict[str, Score]

    def rows(self) -> list[tuple[str | float, ...]]:
        named = [("all", self.places), ("all, typed", self.typed), *self.types.items()]
        return [(name, *score) for name, score in named]


def _score(wanted: set[tuple], found: set[tuple]) -> Score:
    hits = len(wanted & found)
    ratios = (hits / max(len(found), 1), hits / max(len(wanted), 1), 2 * hits / max(len(wanted) + len(found), 1))
    precision, recall, f1 = (round(ratio, 4) for ratio in ratios)
    return Score(precision, recall, f1, len(wanted))


def score_spans(labelled: Sequence[Labelled], spans: Spans) -> Scores:
    wanted = {(index, *span) for index, text in enumerate(labelled) for span in text.spans}
    owners = np.repeat(np.arange(len(labelled)), np.diff(spans.offsets))
    found = set(zip(owners.tolist(), spans.start.tolist(), spans.end.tolist(), spans.type, strict=True))
    types = {
        kind: _score({span for span in wanted if span[3] == kind}, {span for span in found if span[3] == kind})
        for kind in sorted({span[3] for span in wanted | found})
    }
    return Scores(_score({span[:3] for span in wanted}, {span[:3] for span in found}), _score(wanted, found), types)


def score_tagger(tagger: Tagger, labelled: Sequence[Labelled]) -> Scores:
    return score_spans(labelled, tagger.tag([text for text, _ in labelled]))
