"""A linear classifier of postings, which needs only NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from ner.arrays import sums_by_row
from ner.folder import CARD, SHIPPED, Card, read_card, read_weights, write_model
from ner.occupations.grams import RANKS, Grams, Texts, read_grams
from ner.occupations.vocabulary import VIEWS, Vocabulary
from skilltide_core.errors import SkilltideError

ARCHITECTURE = "ngram-classifier"
OCCUPATIONS, INDUSTRIES = SHIPPED.with_name("occupations"), SHIPPED.with_name("industries")
#: Raise this with any change to n-grams or scoring that can move an answer, so that stored answers are redone.
VERSION = 1
_VOCABULARY = ("slots", "fields", "idf")

#: Each posting's label and its probability. Where the label is None, the probability is NaN.
Answers = tuple[list[str | None], np.ndarray]


@dataclass(eq=False)
class Classifier:
    labels: list[str]
    vocabulary: Vocabulary
    weights: np.ndarray  # int8 [terms, labels], with the IDF multiplied in.
    steps: np.ndarray  # [terms]: the size of one unit of that term's weights.
    bias: np.ndarray
    #: [sets of views, views + 1]. Row 0b011 scales each view's scores and the bias when only the first two are present.
    calibration: np.ndarray
    #: `least_confidence`, below which there is no answer, and figures from training.
    settings: dict[str, Any]

    def __post_init__(self) -> None:
        self._table = self.weights * self.steps.astype(np.float32)[:, None]

    def classify(self, titles: Texts, descriptions: Texts, employers: Texts | None = None) -> Answers:
        """A posting's answer never depends on the others. One with nothing that the model knows gets None."""
        return classify_together([self], titles, descriptions, employers)[0]

    def answer(self, grams: Grams) -> tuple[np.ndarray, np.ndarray]:
        """Label numbers, with `len(labels)` for no answer, and their probabilities."""
        scores = np.zeros((len(VIEWS), grams.size, len(self.labels)))
        present = np.zeros(grams.size, np.intp)
        for view, fields in enumerate(VIEWS):
            for counts, terms, scales in (self.vocabulary.find(grams, field) for field in fields):
                scores[view] += sums_by_row(self._table, terms, counts) * scales[:, None]
                present |= (counts > 0) << view
        *factors, bias_factor = self.calibration[present].T[..., None]
        total = sum((factor * part for factor, part in zip(factors, scores, strict=True)), bias_factor * self.bias)
        confidence = (1 / np.exp(total - total.max(1, keepdims=True)).sum(1)).round(4)
        sure = (present > 0) & (confidence >= self.settings.get("least_confidence", 0))
        return np.where(sure, total.argmax(1), len(self.labels)), np.where(sure, confidence, np.nan)

    def save(self, folder: Path) -> None:
        arrays = {name: getattr(self, name) for name in ("weights", "steps", "bias", "calibration")}
        arrays |= {name: getattr(self.vocabulary, name) for name in _VOCABULARY}
        write_model(folder, ARCHITECTURE, self.labels, self.settings, arrays, {})


def classify_together(
    classifiers: Sequence[Classifier], titles: Texts, descriptions: Texts, employers: Texts | None = None
) -> list[Answers]:
    """What `classify` gives for each classifier, at the cost of reading the postings once."""
    found = [(np.empty(len(titles), np.intp), np.empty(len(titles))) for _ in classifiers]
    done = 0
    for grams in read_grams(titles, descriptions, employers):
        rows = slice(done, done := done + grams.size)
        for classifier, (numbers, confidence) in zip(classifiers, found, strict=True):
            numbers[rows], confidence[rows] = classifier.answer(grams)
    return [
        (np.array([*classifier.labels, None], object)[numbers].tolist(), confidence)
        for classifier, (numbers, confidence) in zip(classifiers, found, strict=True)
    ]


def load_classifier(folder: Path | None = None) -> Classifier:
    """The shipped occupation classifier for None. A folder is read again only if it has been written again."""
    folder = (folder or OCCUPATIONS).absolute()
    return _load(folder, _stamp(folder))


def load_industry_classifier() -> Classifier:
    return load_classifier(INDUSTRIES)


def classifier_id(folder: Path | None = None) -> str:
    """Changes whenever the answers of this classifier, or of the industry classifier, could."""
    parts = (str(VERSION).encode(), RANKS.read_bytes(), _stamp(folder or OCCUPATIONS), _stamp(INDUSTRIES))
    return xxhash.xxh3_64_hexdigest(b"\0".join(parts))


def _card(folder: Path) -> Card:
    card = read_card(folder)
    if card.architecture != ARCHITECTURE:
        remedy = "Give a folder that `skilltide classify --train` wrote."
        raise SkilltideError(f"The model {folder} is a {card.architecture} tagger, not a classifier.", remedy)
    return card


def _stamp(folder: Path) -> bytes:
    """The card, which holds the digest of the weights."""
    _card(folder)
    return (folder / CARD).read_bytes()


@lru_cache(maxsize=4)
def _load(folder: Path, stamp: bytes) -> Classifier:
    card = _card(folder)
    arrays = read_weights(folder, card)
    if len(card.labels) != len(arrays["bias"]):
        cause = f"{folder / CARD} lists {len(card.labels)} labels, but the model has {len(arrays['bias'])}."
        raise SkilltideError(cause, "Labels may be renamed there, but not added or removed.")
    vocabulary = Vocabulary(*map(arrays.pop, _VOCABULARY))
    return Classifier(card.labels, vocabulary, **arrays, settings=card.settings)
