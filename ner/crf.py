"""The CRF layer: a linear chain over boundary tags, for any label set.

A network scores each character for O (outside), B, I, E (first, inner, last of a span) and S (a span alone), and
apart from that for each type. Between two characters the chain is either outside or inside a span, so the forward and
backward passes carry only the odds of being inside.

A typed chain carries those odds for each type, so that a span's characters must agree on theirs. That tells apart
spans that touch, as an employer and a post do. An untyped chain is the same with one type, and is faster.

Sentences lie end to end, and `lengths` gives their sizes. All arithmetic is element by element, so a sentence's
result is bit for bit the same in any batch.
"""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ner.arrays import offsets_of, ranges

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
TAGS = 5
_LIMIT = 60
#: The sum over the first axis. `np.sum` adds in an order that depends on the other axes.
_total = partial(reduce, np.add)


class Chain(NamedTuple):
    marginals: np.ndarray  # [TAGS, types, characters]. Outside is spread evenly over the types.
    log_partition: float  # Summed over the sentences.


def forward_backward(scores: np.ndarray, lengths: np.ndarray, types: np.ndarray | None = None) -> Chain:
    """The probability of each tag at each character, given `scores` of shape [TAGS, characters].

    With `types`, of shape [types, characters], the chain is typed: a character in a span also scores the
    log-softmax of the span's type.
    """
    # Characters are reordered by their place in the sentence, longest sentence first, so each step is one slice.
    firsts = offsets_of(lengths)[:-1][np.argsort(-lengths, kind="stable")]
    active = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    order = firsts[ranges(np.zeros_like(active), active)] + np.repeat(np.arange(len(active)), active)
    steps = list(zip(offsets_of(active).tolist(), active.tolist(), strict=False))

    relative = np.clip(scores - scores[OUTSIDE], -_LIMIT, _LIMIT).take(order, axis=1)
    weights = np.exp(relative, dtype=np.float64)[:, None]
    if types is not None:
        shares = np.exp(np.maximum(types - types.max(0), -_LIMIT).take(order, axis=1), dtype=np.float64)
        weights = weights * (shares / _total(shares))
        weights[OUTSIDE] = 1 / len(types)
    _, begin, inside, end, single = weights
    stay = 1 + _total(single)
    before, after = np.empty((2, *begin.shape))
    odds = np.zeros((len(begin), len(lengths)))
    for first, count in steps:
        at = slice(first, first + count)
        before[:, at] = odds = odds[:, :count]
        odds = (begin[:, at] + odds * inside[:, at]) / (stay[at] + _total(odds * end[:, at]))
    odds = np.zeros((len(begin), len(lengths)))
    for first, count in reversed(steps):
        at = slice(first, first + count)
        after[:, at] = later = odds[:, :count]
        odds[:, :count] = (end[:, at] + later * inside[:, at]) / (stay[at] + _total(later * begin[:, at]))

    begin *= after
    inside *= before * after
    end *= before
    log_partition = np.log(stay + _total(end)).sum() + scores[OUTSIDE].sum(dtype=np.float64)
    weights /= stay + _total(begin) + _total(inside) + _total(end)
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return Chain(weights.astype(np.float32).take(place, axis=2), float(log_partition))


def scores_for(marginals: np.ndarray) -> np.ndarray:
    """Scores that give an untyped chain these marginals: each tag's chance, given whether a span is open before it."""
    marginals = marginals + 1e-9
    within = np.isin(np.arange(TAGS), (INSIDE, END))[:, None]
    return np.log(marginals / np.where(within, _total(marginals * within), _total(marginals * ~within)))


def likely_spans(marginals: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start, end and probability of each span likelier than `threshold` and than any span that overlaps it."""
    alone = _total(marginals[SINGLE])
    singles = np.flatnonzero(alone > threshold)
    found = [(singles, singles + 1, alone[singles])]
    start = at = np.flatnonzero(_total(marginals[BEGIN]) > threshold)
    probability = marginals[BEGIN].take(start, 1)
    while len(start):
        at = at + 1
        inside, end = marginals[INSIDE].take(at, 1), marginals[END].take(at, 1)
        share = probability / np.maximum(inside + end, 1e-30)
        ending, probability = _total(share * end), share * inside
        done, going = np.flatnonzero(ending > threshold), np.flatnonzero(_total(probability) > threshold)
        found.append((start[done], at[done] + 1, ending[done]))
        start, at, probability = start[going], at[going], probability.take(going, 1)
    start, end, probability = map(np.concatenate, zip(*found, strict=True))
    keep = np.argsort(start, kind="stable")
    while len(clash := np.flatnonzero(end[keep[:-1]] > start[keep[1:]])):
        keep = np.delete(keep, clash + (probability[keep[clash]] >= probability[keep[clash + 1]]))
    return start[keep], end[keep], probability[keep]
