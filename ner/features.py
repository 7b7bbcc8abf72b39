"""What a network is told about each character of a batch of sentences."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ner import lexicon
from ner.arrays import by_budget, code_points, from_code_points, lengths_of, offsets_of
from ner.sentences import SECTIONS

# Stored models know a part by its place here, so the second `v` stays.
_PARTS = "x n v vn eng m a ad an b c d f i j l ng nr nrt ns nt nz p q r s t u uj ul v vg z zg k"
PARTS_OF_SPEECH = _PARTS.split()
_PART_CODES = {part: code for code, part in enumerate(PARTS_OF_SPEECH)}
_SHAPES = 5
# How many values each of `Batch.columns` takes.
COLUMN_SIZES = (_SHAPES * 4, len(PARTS_OF_SPEECH), SECTIONS, *[lexicon.CODES] * lexicon.COLUMNS)
FIRST_TERM_COLUMN = 3


class Batch(NamedTuple):
    """Sentences end to end, each still led by its section code."""

    lengths: np.ndarray
    points: np.ndarray  # Folded code points.
    columns: np.ndarray  # [len(COLUMN_SIZES), characters]: shape and place in the word, part of speech, section, terms.


@cache
def _shapes() -> np.ndarray:
    shapes = np.zeros(0x10000, np.int16)
    for shape, limits in enumerate(("az", "AZ", "09", "\u3400\u9fff"), 1):
        shapes[ord(limits[0]) : ord(limits[1]) + 1] = shape
    return shapes


def lower(points: np.ndarray) -> np.ndarray:
    return np.where(_shapes().take(points) == 2, points + 0x20, points)


def lower_points(sentences: Sequence[str]) -> np.ndarray:
    """What `Batch.points` would be."""
    return lower(code_points("".join(sentences)))


def build_batch(sentences: Sequence[str], terms: lexicon.Lexicon, parts_of_speech: bool = False) -> Batch:
    """Parts of speech are left at zero unless asked for: they make segmenting five times as slow."""
    import rjieba  # Loads its dictionary, which takes longer than anything else in starting up.

    lengths = lengths_of(sentences)
    cased = code_points("".join(sentences))
    points = lower(cased)
    columns = np.zeros((len(COLUMN_SIZES), len(points)), np.int16)
    words: Sequence[str]
    if parts_of_speech:
        words, parts = zip(*rjieba.tag(from_code_points(points)), strict=True)
        columns[1] = np.repeat([_PART_CODES.get(part, 0) for part in parts], lengths_of(words))
    else:
        words = rjieba.cut(from_code_points(points))
    edges = offsets_of(lengths_of(words))
    columns[0] = _shapes().take(cased) * 4
    columns[0, edges[:-1]] += 1
    columns[0, edges[1:] - 1] += 2
    columns[2] = np.repeat(points[offsets_of(lengths)[:-1]], lengths)
    columns[FIRST_TERM_COLUMN:] = terms.columns(points)
    return Batch(lengths, points, columns)


def word_starts(batch: Batch) -> np.ndarray:
    return np.flatnonzero((batch.columns[0] & 1).astype(bool))


def neighbours(lengths: np.ndarray, dilations: Sequence[int]) -> np.ndarray:
    """[dilations, characters, 3]: the rows that each convolution reads. Past a sentence's ends, its section code."""
    offsets = offsets_of(lengths).astype(np.int32)
    first, stop = np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)
    at = np.arange(offsets[-1], dtype=np.int32)
    near = np.empty((len(dilations), len(at), 3), np.int32)
    for rows, dilation in zip(near, dilations, strict=True):
        rows[:, 0] = np.maximum(at - dilation, first)
        rows[:, 1] = at
        rows[:, 2] = np.where(at + dilation < stop, at + dilation, first)
    return near


def split_batch(batch: Batch, budget: int) -> Iterator[Batch]:
    offsets = offsets_of(batch.lengths)
    for part in by_budget(batch.lengths, budget):
        rows = slice(offsets[part.start], offsets[part.stop])
        yield Batch(batch.lengths[part], batch.points[rows], batch.columns[:, rows])
