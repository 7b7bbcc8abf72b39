"""Builds the lexicon, and the labelled examples whose features use it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ner.arrays import code_points, from_code_points, lengths_of
from ner.features import build_batch, lower
from ner.lexicon import ABSENT, LABELLED, LONGEST_TERM, Lexicon, prefix_hashes
from ner.sentences import plain_points
from ner.training.examples import Examples, LabelledSentence, concatenate, targets_of

FOLDS = 40
_LIST_ITEM = re.compile(r"(?:[、/(:]|熟悉|掌握|精通|包括)([^、/,():等和及与或]{2,20}?)(?=以及|[、/,)等和及与或]|$)")


def folded(text: str) -> str:
    return from_code_points(lower(plain_points(text)))


def list_items(sentences: Iterable[str]) -> Counter[str]:
    """How often each phrase stands alone in a list, which is a sign of an established term."""
    items = Counter(item.strip() for sentence in sentences for item in _LIST_ITEM.findall(sentence.lower()))
    return Counter({item: count for item, count in items.items() if count >= 3 and len(item) > 1})


def lexicon_and_examples(
    sentences: Sequence[LabelledSentence], types: Sequence[str], items: Counter[str], listed: Iterable[str]
) -> tuple[Lexicon, Examples]:
    """Each example's features come from the labels of the other folds, as those of a new text would."""
    listed = set(map(folded, listed))
    labels = [(folded(s.string[a:b]), s.text % FOLDS) for s in sentences for a, b, _ in s.spans]
    terms = sorted(term for term in {*items, *listed, *dict(labels)} if 0 < len(term) <= LONGEST_TERM)
    hashes, prefixes = prefix_hashes(code_points("".join(terms)), lengths_of(terms))
    order = np.argsort(hashes)
    terms = [terms[index] for index in order]
    lexicon = Lexicon(hashes[order], prefixes, np.zeros(len(terms), np.uint8))

    folds = [[sentence for sentence in sentences if sentence.text % FOLDS == fold] for fold in range(FOLDS)]
    labelled, seen = np.zeros((2, FOLDS, len(terms)), np.int32)
    places = {term: place for place, term in enumerate(terms)}
    for term, fold in labels:
        if term in places:
            labelled[fold, places[term]] += 1
    for fold, members in enumerate(folds):
        for _, _, found in lexicon.matches(lower(code_points("".join(member.string for member in members)))):
            np.add.at(seen[fold], found, 1)

    standing = np.digitize([items[term] for term in terms], [1, 8, 40]) * 2 + [term in listed for term in terms]
    all_labelled, all_seen, parts = labelled.sum(0), seen.sum(0), []
    for fold, members in enumerate(folds):
        if members:
            lexicon.status = _status(all_labelled - labelled[fold], all_seen - seen[fold], standing)
            batch = build_batch([member.string for member in members], lexicon)
            parts.append(Examples(batch, targets_of(members, types)))
    lexicon.status = _status(all_labelled, all_seen, standing)
    return lexicon, concatenate(parts)


def _status(labelled: np.ndarray, seen: np.ndarray, standing: np.ndarray) -> np.ndarray:
    rate = np.digitize(labelled / (np.maximum(seen, labelled) + 0.5), [0.03, 0.1, 0.25, 0.42, 0.6, 0.75, 0.88])
    reliable = LABELLED + rate * 3 + np.digitize(labelled, [2, 6])
    unlabelled = np.where(standing > 0, standing * 3 + np.digitize(seen, [1, 4]), ABSENT)
    return np.where(labelled > 0, reliable, unlabelled).astype(np.uint8)
