"""Sentences with their features and the tags wanted of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ner import crf
from ner.arrays import by_budget, lengths_of, offsets_of, ranges
from ner.features import Batch
from ner.labels import Labelled, Span
from ner.sentences import split_sentences


class LabelledSentence(NamedTuple):
    string: str
    spans: list[Span]
    text: int


@dataclass
class Examples:
    batch: Batch
    targets: np.ndarray  # [characters, TAGS + types]. Probabilities: labels and a teacher's guesses look alike.

    def __post_init__(self) -> None:
        self.starts = offsets_of(self.batch.lengths)[:-1]

    def __len__(self) -> int:
        return len(self.starts)

    def steps(self, order: np.ndarray, most_characters: int) -> list[np.ndarray]:
        """The sentences of each update. A small training set takes smaller steps, so as to take enough of them."""
        lengths = self.batch.lengths[order]
        return [order[part] for part in by_budget(lengths, np.clip(lengths.sum() // 1000, 256, most_characters))]

    def take(self, sentences: np.ndarray) -> "Examples":
        lengths = self.batch.lengths[sentences]
        rows = ranges(self.starts[sentences], lengths)
        return Examples(Batch(lengths, self.batch.points[rows], self.batch.columns[:, rows]), self.targets[rows])


def labelled_sentences(labelled: Sequence[Labelled]) -> list[LabelledSentence]:
    """Each distinct sentence, with the spans that lie wholly inside it."""
    strings, texts, starts = split_sentences([text for text, _ in labelled])
    distinct: dict[str, LabelledSentence] = {}
    for string, text, start in zip(strings, texts.tolist(), starts.tolist(), strict=True):
        moved = [(a - start + 1, b - start + 1, kind) for a, b, kind in labelled[text].spans]
        spans = [span for span in moved if span[0] >= 1 and span[1] <= len(string)]
        distinct.setdefault(string, LabelledSentence(string, spans, text))
    return list(distinct.values())


def targets_of(sentences: Sequence[LabelledSentence], types: Sequence[str]) -> np.ndarray:
    offsets = offsets_of(lengths_of([sentence.string for sentence in sentences]))
    tags = np.full(offsets[-1], crf.OUTSIDE)
    targets = np.zeros((offsets[-1], crf.TAGS + len(types)), np.float16)
    for offset, sentence in zip(offsets.tolist(), sentences, strict=False):
        for start, end, kind in sentence.spans:
            inner = [crf.INSIDE] * (end - start - 2)
            tags[offset + start : offset + end] = [crf.BEGIN, *inner, crf.END] if end - start > 1 else crf.SINGLE
            targets[offset + start : offset + end, crf.TAGS + types.index(kind)] = 1
    targets[np.arange(len(tags)), tags] = 1
    return targets
