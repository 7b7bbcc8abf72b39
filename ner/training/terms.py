"""Builds the lexicon, and the features of the sentences that it was counted from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ner.arrays import code_points, from_code_points, lengths_of, offsets_of, ranges
from ner.features import Batch, build_batch, lower, lower_points
from ner.labels.sentences import LabelledSentence
from ner.lexicon import ABSENT, LABELLED, LONGEST_TERM, Lexicon, prefix_hashes
from ner.sentences import plain_points
from ner.training.examples import Examples

FOLDS = 40
_LIST_ITEM = re.compile(r"(?:[、/(:]|熟悉|掌握|精通|包括)([^、/,():等和及与或]{2,20}?)(?=以及|[、/,)等和及与或]|$)")


class Phrases(NamedTuple):
    """Evidence that a phrase is an established term, from outside the labels."""

    items: Counter[str]  # How often it stands alone in a list in the unlabelled texts.
    listed: set[str]  # The user's own list.


def gather_phrases(sentences: Iterable[str], listed: Iterable[str]) -> Phrases:
    items = Counter(item.strip() for sentence in sentences for item in _LIST_ITEM.findall(sentence.lower()))
    often = Counter({item: count for item, count in items.items() if count >= 3 and len(item) > 1})
    return Phrases(often, set(map(_folded, listed)))


def _folded(text: str) -> str:
    return from_code_points(lower(plain_points(text)))


def lexicon_and_examples(
    sentences: Sequence[LabelledSentence], targets: np.ndarray, phrases: Phrases, parts_of_speech: bool = False
) -> tuple[Lexicon, Examples]:
    """Each sentence's features come from the labels of the other folds, as those of a new text would."""
    labels = [(_folded(s.string[a:b]), s.text % FOLDS) for s in sentences for a, b, _ in s.spans]
    terms = sorted(term for term in {*phrases.items, *phrases.listed, *dict(labels)} if 0 < len(term) <= LONGEST_TERM)
    hashes, prefixes = prefix_hashes(code_points("".join(terms)), lengths_of(terms))
    terms = [terms[index] for index in np.argsort(hashes)]
    lexicon = Lexicon(np.sort(hashes), prefixes, np.zeros(len(terms), np.uint8))

    fold_of = np.array([sentence.text % FOLDS for sentence in sentences])
    folds = {fold: [s.string for s in compress(sentences, fold_of == fold)] for fold in np.unique(fold_of)}
    labelled, seen = np.zeros((2, FOLDS, len(terms)), np.int32)
    places = {term: place for place, term in enumerate(terms)}
    for term, fold in labels:
        if term in places:
            labelled[fold, places[term]] += 1
    for fold, strings in folds.items():
        for _, _, found in lexicon.matches(lower_points(strings)):
            np.add.at(seen[fold], found, 1)

    standing = 2 * np.digitize([phrases.items[term] for term in terms], [1, 8, 40])
    standing += np.array([term in phrases.listed for term in terms], bool)
    all_labelled, all_seen, batches = labelled.sum(0), seen.sum(0), []
    for fold, strings in folds.items():
        lexicon.status = _status(all_labelled - labelled[fold], all_seen - seen[fold], standing)
        batches.append(build_batch(strings, lexicon, parts_of_speech))
    lexicon.status = _status(all_labelled, all_seen, standing)

    lengths, order = lengths_of([sentence.string for sentence in sentences]), np.argsort(fold_of, kind="stable")
    batch = Batch(*(np.concatenate(field, axis=-1) for field in zip(*batches, strict=True)))
    by_fold = Examples(batch, targets[ranges(offsets_of(lengths)[order], lengths[order])])
    return lexicon, by_fold.take(np.argsort(order))


def _status(labelled: np.ndarray, seen: np.ndarray, standing: np.ndarray) -> np.ndarray:
    rate = np.digitize(labelled / (np.maximum(seen, labelled) + 0.5), [0.03, 0.1, 0.25, 0.42, 0.6, 0.75, 0.88])
    reliable = LABELLED + rate * 3 + np.digitize(labelled, [2, 6])
    unlabelled = np.where(standing > 0, standing * 3 + np.digitize(seen, [1, 4]), ABSENT)
    return np.where(labelled > 0, reliable, unlabelled).astype(np.uint8)
