"""The classic CRF, in CRFsuite: its features, its tags, and its engine."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pycrfsuite

from ner import crf
from ner.arrays import from_code_points, offsets_of
from ner.features import Batch, word_starts
from ner.folder import Card
from ner.sentences import UNREADABLE
from ner.word_features import needs_parts_of_speech

MODEL = "model.crfsuite"
_SURELY_OUTSIDE = 0.999
# Each n-gram has a letter for a name, and a start and end counted from the character.
_GRAMS = {
    **{"a": (-2, -1), "b": (-1, 0), "c": (0, 1), "d": (1, 2), "e": (2, 3)},
    **{"f": (-2, 0), "g": (-1, 1), "h": (0, 2), "i": (1, 3), "j": (-1, 2)},
}


def features(batch: Batch, parts: Sequence[str]) -> Iterator[list[tuple[str, ...]]]:
    """For each sentence, the features of each character: n-grams around it and, by `parts`, its words and their Pos."""
    # CRFsuite reads C strings, which end at the code of the first section.
    text = from_code_points(np.where(batch.points == 0, UNREADABLE, batch.points))
    starts = word_starts(batch)
    word_of = (np.cumsum(batch.columns[0] & 1) - 1).tolist()
    words = [text[a:b] for a, b in pairwise([*starts.tolist(), len(text)])]
    classes = list(map(str, batch.columns[1, starts].tolist()))
    shapes, places = (batch.columns[0] >> 2).tolist(), (batch.columns[0] & 3).tolist()
    for first, stop in pairwise(offsets_of(batch.lengths).tolist()):
        line, around = f"  {text[first:stop]}  ", range(2, stop - first + 2)
        columns = [[f"{name}{line[at + a : at + b]}" for at in around] for name, (a, b) in _GRAMS.items()]
        columns += [[f"s{text[first]}"] * len(around), [f"t{shape}" for shape in shapes[first:stop]]]
        own = [(word_of[at] - word_of[first], places[at]) for at in range(first, stop)]
        for part, values in (("words", words), ("pos", classes)):
            if part in parts:
                near = ["", *values[word_of[first] : word_of[stop - 1] + 1], ""]
                columns += [[f"{part[0]}{gap}{place}{near[word + gap]}" for word, place in own] for gap in range(3)]
        yield list(zip(*columns, strict=True))


def tag_names(targets: np.ndarray) -> list[str]:
    """CRFsuite's tag for each character: the numbers of its boundary tag and its type."""
    tags, types = targets[:, : crf.TAGS].argmax(1).tolist(), targets[:, crf.TAGS :].argmax(1).tolist()
    return [f"{tag} {kind}" for tag, kind in zip(tags, types, strict=True)]


class CrfsuiteEngine:
    budget, overlaps = 32_768, False

    def __init__(self, folder: Path, card: Card) -> None:
        self._parts, self._types = card.settings["parts"], len(card.labels)
        self.parts_of_speech = needs_parts_of_speech(self._parts)
        self._model = (folder / MODEL).read_bytes()  # The tagger does not copy it.
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(self._model)

    def scores(self, batch: Batch) -> np.ndarray:
        marginal, outside = self._tagger.marginal, f"{crf.OUTSIDE} 0"
        names = [name for name in self._tagger.labels() if name != outside]
        rows, found = [], []
        for first, sentence in zip(offsets_of(batch.lengths).tolist(), features(batch, self._parts), strict=False):
            self._tagger.set(sentence)
            for place in range(len(sentence)):
                if marginal(outside, place) < _SURELY_OUTSIDE:
                    rows.append(first + place)
                    found.append([marginal(name, place) for name in names])
        tags, types = np.zeros((crf.TAGS, len(batch.points))), np.zeros((self._types, len(batch.points)))
        for name, marginals in zip(names, np.reshape(found, (-1, len(names))).T, strict=True):
            tag, kind = map(int, name.split())
            tags[tag, rows] += marginals
            types[kind, rows] += marginals
        tags[crf.OUTSIDE] = np.maximum(1 - tags.sum(0), 0)
        return np.vstack([crf.scores_for(tags), types]).astype(np.float32)
