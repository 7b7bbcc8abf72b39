"""The n-grams that a classifier knows, and their TF-IDF values in a posting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ner.occupations.grams import DESCRIPTION, EMPLOYER, HEAD, OPENING, SLOT_BITS, TITLE, Bag, Grams

#: A posting is scored once by its title, once by its description and once by its employer; any may be missing.
VIEWS = ((TITLE, HEAD), (OPENING, DESCRIPTION), (EMPLOYER,))
#: The length of each field's TF-IDF vector.
FIELD_NORMS = {TITLE: 0.7, HEAD: 0.25, OPENING: 0.5, DESCRIPTION: 1.0, EMPLOYER: 0.8}


class Known(NamedTuple):
    """The known n-grams of one field of a batch."""

    counts: np.ndarray  # For each posting.
    terms: np.ndarray  # Places in the vocabulary, posting after posting.
    scales: np.ndarray  # For each posting, what its terms' IDF is multiplied by.


class Vocabulary:
    def __init__(self, slots: np.ndarray, idf: np.ndarray) -> None:
        self.slots, self.idf = slots, idf
        self._squares = idf.astype(np.float64) ** 2
        self._places = np.full(1 << SLOT_BITS, -1, np.int32)
        self._places[slots] = np.arange(len(slots))

    def __len__(self) -> int:
        return len(self.slots)

    def find(self, grams: Grams, field: int) -> Known:
        rows, slots = grams.bags[field]
        places = self._places.take(slots)
        found = np.flatnonzero(places >= 0)
        rows, terms = rows.take(found).astype(np.intp), places.take(found)
        norms = np.sqrt(np.bincount(rows, self._squares.take(terms), grams.size))
        return Known(np.bincount(rows, minlength=grams.size), terms, FIELD_NORMS[field] / np.maximum(norms, 1))


def build_vocabulary(batches: Sequence[Grams], limit: int) -> Vocabulary:
    """At most `limit` n-grams: the commonest, with short fields allowed rarer ones than descriptions."""
    standing, idf = np.zeros((2, 1 << SLOT_BITS), np.float32)
    for field in FIELD_NORMS:
        bags: list[Bag] = [batch.bags[field] for batch in batches]
        postings = sum(len(np.unique(bag.rows)) for bag in bags)
        slots, counts = np.unique(np.concatenate([bag.slots for bag in bags]), return_counts=True)
        worth = counts * (1.0 if field in (OPENING, DESCRIPTION) else 4.0)
        # Where two fields hash to one slot, it goes to the one that uses it more.
        better = worth > standing[slots]
        standing[slots[better]] = worth[better]
        idf[slots[better]] = 1 + np.log(postings / counts[better])
    slots = np.flatnonzero(standing >= 2)
    slots = np.sort(slots[np.argsort(-standing[slots], kind="stable")[:limit]])
    return Vocabulary(slots.astype(np.uint32), idf[slots].astype(np.float16))
