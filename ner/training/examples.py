"""Sentences with their features and the tags wanted of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ner import crf
from ner.arrays import by_budget, lengths_of, offsets_of, ranges
from ner.features import Batch, build_batch
from ner.labels.sentences import LabelledSentence
from ner.lexicon import Lexicon

_SORTED_STEPS = 50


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

    def steps_alike(self, order: np.ndarray, sentences: int, random: np.random.Generator) -> list[np.ndarray]:
        """Updates of so many sentences of about one length, so that little is padding."""
        steps = []
        for first in range(0, len(order), _SORTED_STEPS * sentences):
            run = order[first : first + _SORTED_STEPS * sentences]
            run = run[np.argsort(self.batch.lengths[run], kind="stable")]
            steps += [run[at : at + sentences] for at in random.permutation(np.arange(0, len(run), sentences))]
        return steps

    def characters_per_step(self, steps: list[np.ndarray]) -> float:
        """The loss is divided by this, so that a character counts the same in a short step as in a long one."""
        return float(self.batch.lengths[np.concatenate(steps)].sum() / len(steps))

    def take(self, sentences: np.ndarray) -> "Examples":
        lengths = self.batch.lengths[sentences]
        rows = ranges(self.starts[sentences], lengths)
        return Examples(Batch(lengths, self.batch.points[rows], self.batch.columns[:, rows]), self.targets[rows])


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


def plain_examples(sentences: Sequence[LabelledSentence], types: Sequence[str], parts_of_speech: bool) -> Examples:
    """For the taggers that have no lexicon."""
    batch = build_batch([sentence.string for sentence in sentences], Lexicon.empty(), parts_of_speech)
    return Examples(batch, targets_of(sentences, types))


def character_rows(points: np.ndarray, rows: int, least: int) -> np.ndarray:
    """The embedding row of each code point. The commonest have a row each, and the rest share row 0."""
    counts = np.bincount(points, minlength=0x10000)
    common = np.argsort(-counts, kind="stable")[: rows - 1]
    common = common[counts[common] >= least]
    table = np.zeros(0x10000, np.int16)
    table[common] = np.arange(1, len(common) + 1)
    return table
