"""Unlabelled sentences, and the choice of those that are worth a teacher's time."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ner.arrays import by_budget, code_points, lengths_of, offsets_of
from ner.labels import Labelled
from ner.markup import readable_text
from ner.sentences import split_sentences
from ner.tagging import Tagger

#: A text is a near copy of a held-out one if held-out sentences make up more than this share of it.
NEAR_COPY = 0.3
MOST_SENTENCES = 2_000_000
log = logging.getLogger("skilltide")


class Pool(NamedTuple):
    strings: list[str]
    text: np.ndarray  # The number of the first text that holds each.

    def first(self, characters: int) -> "Pool":
        count = 1 + int(np.searchsorted(np.cumsum(lengths_of(self.strings)), characters))
        return Pool(self.strings[:count], self.text[:count])

    def sample(self, characters: int, random: np.random.Generator) -> list[str]:
        return self.take(random.permutation(len(self.strings))).first(characters).strings

    def take(self, order: np.ndarray) -> "Pool":
        return Pool([self.strings[index] for index in order], self.text[order])


def gather_pool(batches: Iterable[Sequence[str]], held_out: Sequence[Labelled], labelled: Iterable[str]) -> Pool:
    """Distinct sentences, less those that have labels and any trace of the held-out texts."""
    barred = {string[1:].lower() for string in split_sentences([text for text, _ in held_out]).strings}
    first: dict[str, int] = {}
    seen = 0
    for texts in batches:
        strings, text, _ = split_sentences(list(map(readable_text, texts)))
        lengths = lengths_of(strings)
        held = np.array([string[1:].lower() in barred for string in strings], bool)
        near_copy = np.bincount(text, lengths * held) > NEAR_COPY * np.bincount(text, lengths)
        for index in np.flatnonzero(~held & ~near_copy[text]).tolist():
            first.setdefault(strings[index], seen + text[index])
        seen += len(texts)
        if len(first) >= MOST_SENTENCES:
            log.info("Using only the first %s unlabelled texts", f"{seen:,}")
            break
    for string in labelled:
        first.pop(string, None)
    return Pool(list(first), np.array(list(first.values()), np.int64))


def rank_pool(pool: Pool, tagger: Tagger, labelled: Sequence[str], random: np.random.Generator) -> Pool:
    """First the sentences where the tagger is least sure for their length, in trades like the labels'.

    The ranking is a weighted draw, so that some sentences that the tagger is sure of, rightly or not, come early.
    """
    doubt = tagger.doubts(pool.strings) / (lengths_of(pool.strings) + 6)
    weight = (doubt + 0.1 * doubt.mean() + 1e-9) ** 1.5 * _likeness(pool, labelled)
    return pool.take(np.argsort(random.exponential(size=len(weight)) / weight))


def _likeness(pool: Pool, labelled: Sequence[str]) -> np.ndarray:
    """A weight for each sentence: how far its text uses the characters that the labelled texts use more of."""
    lengths = lengths_of(pool.strings)
    parts = [pool.strings[part] for part in by_budget(lengths, 1_000_000)]
    ours, theirs = (
        sum(np.bincount(code_points("".join(part)), minlength=0x10000) for part in group)
        for group in ([labelled], parts)
    )
    expected = theirs * np.sum(ours) / np.sum(theirs)
    ratio = np.log((ours + 20) / (expected + 20))
    sums = [np.add.reduceat(ratio[code_points("".join(part))], offsets_of(lengths_of(part))[:-1]) for part in parts]
    by_text = np.bincount(pool.text, np.concatenate(sums)) / (np.bincount(pool.text, lengths) + 50)
    likeness = by_text[pool.text]
    return np.exp(0.7 * np.clip((likeness - likeness.mean()) / (likeness.std() + 1e-9), -2, 2))
