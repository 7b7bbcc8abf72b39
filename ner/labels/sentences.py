"""Labelled texts cut into the sentences that a tagger reads."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ner.labels.spans import Labelled, Span
from ner.markup import without_markup
from ner.sentences import split_sentences


class LabelledSentence(NamedTuple):
    string: str
    spans: list[Span]
    text: int


def every_sentence(labelled: Sequence[Labelled]) -> Iterator[LabelledSentence]:
    """Each sentence, with the spans that lie wholly inside it."""
    labelled = list(map(_readable, labelled))
    strings, texts, starts = split_sentences([text for text, _ in labelled])
    for string, text, start in zip(strings, texts.tolist(), starts.tolist(), strict=True):
        spans, stop = labelled[text].spans, start + len(string) - 1
        inside = spans[bisect_left(spans, (start,)) : bisect_left(spans, (stop,))]
        moved = [(a - start + 1, b - start + 1, kind) for a, b, kind in inside if b <= stop]
        yield LabelledSentence(string, moved, text)


def labelled_sentences(labelled: Sequence[Labelled]) -> list[LabelledSentence]:
    """Each distinct sentence, with its commonest labelling. In a tie the fuller one wins: a miss is the usual slip."""
    first: dict[str, int] = {}
    labellings: defaultdict[str, Counter[tuple[Span, ...]]] = defaultdict(Counter)
    for string, spans, text in every_sentence(labelled):
        first.setdefault(string, text)
        labellings[string][tuple(spans)] += 1
    return [
        LabelledSentence(string, list(max(counts, key=lambda spans: (counts[spans], len(spans)))), first[string])
        for string, counts in labellings.items()
    ]


def _readable(labelled: Labelled) -> Labelled:
    if not (readable := without_markup(labelled.text)):
        return labelled
    moved = ((np.searchsorted(readable.starts, [a, b]).tolist(), kind) for a, b, kind in labelled.spans)
    return Labelled(readable.text, [(a, b, kind) for (a, b), kind in moved if a < b])
