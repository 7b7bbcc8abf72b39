"""From a network's scores to spans."""

import re

import numpy as np

from ner import crf
from ner.arrays import from_code_points, offsets_of, ranges
from ner.features import Batch
from ner.sentences import SECTIONS, UNREADABLE

#: A span. Its places count from the start of its sentence, after the section code.
FOUND = np.dtype([("start", np.uint8), ("end", np.uint8), ("type", np.uint16), ("confidence", np.float32)])
# The C of C-level and the R of R&D name nothing alone.
_JOINED_LETTERS = re.compile(r"[&-](?<=[a-z].)(?:(?<=-)[a-z]|(?<![a-z]{2}.)[a-z](?![a-z+#]))")


def decode(batch: Batch, scores: np.ndarray, typed: bool, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """How many spans each sentence has, and the spans."""
    offsets = offsets_of(batch.lengths)
    start, end, confidence = crf.likely_spans(tag_marginals(batch.points, batch.lengths, scores, typed), threshold)
    counts = np.diff(np.searchsorted(start, offsets))
    origin = np.repeat(offsets[:-1] + 1, counts)
    found = np.empty(len(start), FOUND)
    found["start"], found["end"], found["confidence"] = start - origin, end - origin, np.minimum(confidence, 1)
    found["type"] = best_types(scores, start, end - start)
    return counts, found


def tag_marginals(points: np.ndarray, lengths: np.ndarray, scores: np.ndarray, typed: bool) -> np.ndarray:
    """The CRF's marginals, given that no span holds a section code or an emoji, or has a space at its edge."""
    tags = scores[: crf.TAGS].copy()
    tags[1:, np.flatnonzero((points < SECTIONS) | (points == UNREADABLE))] = -np.inf
    tags[[[crf.BEGIN], [crf.END], [crf.SINGLE]], np.flatnonzero(points == ord(" "))] = -np.inf
    joints = np.fromiter(map(re.Match.start, _JOINED_LETTERS.finditer(from_code_points(points))), np.intp)
    tags[crf.SINGLE, joints - 1] = tags[crf.SINGLE, joints + 1] = -np.inf
    return crf.forward_backward(tags, lengths, scores[crf.TAGS :] if typed else None).marginals


def best_types(scores: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    spans = np.repeat(np.arange(len(starts)), lengths)
    totals = [np.bincount(spans, row, len(starts)) for row in scores[crf.TAGS :].take(ranges(starts, lengths), axis=1)]
    return np.argmax(totals, axis=0)
