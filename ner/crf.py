"""The CRF layer: a linear chain over the five boundary tags, for any label set.

A network scores each character for O (outside), B, I, E (first, inner, last of a span) and S (a span alone), and
apart from that for each type. Between two characters the chain is either inside a span or outside, so the
forward and backward passes each carry one number: the odds of being inside.

Sentences lie end to end, and `lengths` gives their sizes. All arithmetic is element by element, so a sentence's
result is bit for bit the same in any batch.
"""

from typing import NamedTuple

import numpy as np

from ner.arrays import offsets_of, ranges

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
TAGS = 5


class Chain(NamedTuple):
    marginals: np.ndarray  # [TAGS, characters]
    log_partition: float  # Summed over the sentences.


def forward_backward(scores: np.ndarray, lengths: np.ndarray) -> Chain:
    """The probability of each tag at each character, given `scores` of shape [TAGS, characters]."""
    # Characters are reordered by their place in the sentence, longest sentence first, so each step is one slice.
    firsts = offsets_of(lengths)[:-1][np.argsort(-lengths, kind="stable")]
    active = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    order = firsts[ranges(np.zeros_like(active), active)] + np.repeat(np.arange(len(active)), active)
    steps = list(zip(offsets_of(active).tolist(), active.tolist(), strict=False))

    relative = np.clip(scores - scores[OUTSIDE], -60, 60).take(order, axis=1)
    weights = np.exp(relative, dtype=np.float64)
    _, begin, inside, end, single = weights
    stay = 1 + single
    before, after = np.empty(len(order)), np.empty(len(order))
    odds = np.zeros(len(lengths))
    for first, count in steps:
        at = slice(first, first + count)
        before[at] = odds = odds[:count]
        odds = (begin[at] + odds * inside[at]) / (stay[at] + odds * end[at])
    odds = np.zeros(len(lengths))
    for first, count in reversed(steps):
        at = slice(first, first + count)
        after[at] = later = odds[:count]
        odds[:count] = (end[at] + later * inside[at]) / (stay[at] + later * begin[at])

    begin *= after
    inside *= before * after
    end *= before
    log_partition = np.log(stay + end).sum() + scores[OUTSIDE].sum(dtype=np.float64)
    weights /= stay + begin + inside + end
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return Chain(weights.astype(np.float32).take(place, axis=1), float(log_partition))


def likely_spans(marginals: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start, end and probability of each span likelier than `threshold` and than any span that overlaps it."""
    singles = np.flatnonzero(marginals[SINGLE] > threshold)
    found = [(singles, singles + 1, marginals[SINGLE, singles])]
    start = at = np.flatnonzero(marginals[BEGIN] > threshold)
    probability = marginals[BEGIN, start]
    while len(start):
        at = at + 1
        inside, end = marginals[INSIDE, at], marginals[END, at]
        share = probability / (inside + end)
        ending, probability = share * end, share * inside
        done, going = ending > threshold, probability > threshold
        found.append((start[done], at[done] + 1, ending[done]))
        start, at, probability = start[going], at[going], probability[going]
    start, end, probability = map(np.concatenate, zip(*found, strict=True))
    keep = np.argsort(start, kind="stable")
    while len(clash := np.flatnonzero(end[keep[:-1]] > start[keep[1:]])):
        keep = np.delete(keep, clash + (probability[keep[clash]] >= probability[keep[clash + 1]]))
    return start[keep], end[keep], probability[keep]
