"""More examples from few labels: copies of sentences with other mentions in place of their own."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ner.labels.sentences import LabelledSentence
from ner.sentences import LONGEST
from ner.training.terms import FOLDS

_SWAPPED = 0.5


def swapped_copies(
    sentences: Sequence[LabelledSentence], copies: int, random: np.random.Generator
) -> list[LabelledSentence]:
    """A mention gives way to one of its type from its own fold, whose labels the lexicon hides from the sentence."""
    mentions: list[defaultdict[str, list[str]]] = [defaultdict(list) for _ in range(FOLDS)]
    for string, spans, text in sentences:
        for start, end, kind in spans:
            mentions[text % FOLDS][kind].append(string[start:end])
    # Sentences with no spans are copied too, or spans would seem commoner than they are.
    return [swapped(sentence, mentions[sentence.text % FOLDS], random) for sentence in copies * list(sentences)]


def swapped(
    sentence: LabelledSentence, mentions: Mapping[str, Sequence[str]], random: np.random.Generator
) -> LabelledSentence:
    """The sentence with about half of its mentions replaced by others of their types."""
    copy, moved, done = "", [], 0
    for start, end, kind in sentence.spans:
        others, mention = mentions.get(kind), sentence.string[start:end]
        if others and random.random() < _SWAPPED:
            mention = others[int(random.integers(len(others)))]
        copy += sentence.string[done:start] + mention
        moved.append((len(copy) - len(mention), len(copy), kind))
        done = end
    copy += sentence.string[done:]
    return LabelledSentence(copy, moved, sentence.text) if len(copy) <= LONGEST else sentence
