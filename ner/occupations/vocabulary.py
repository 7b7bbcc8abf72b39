"""The n-grams that a classifier knows, and their TF-IDF values in a posting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ner.arrays import offsets_of, sums_by_row
from ner.occupations.grams import DESCRIPTION, EMPLOYER, HEAD, OPENING, SLOT_BITS, TITLE, Grams

#: A posting is scored once by its title, once by its description and once by its employer; any may be missing.
VIEWS = ((TITLE, HEAD), (OPENING, DESCRIPTION), (EMPLOYER,))
#: The length of each field's TF-IDF vector.
FIELD_NORMS = {TITLE: 0.7, HEAD: 0.25, OPENING: 0.5, DESCRIPTION: 1.0, EMPLOYER: 0.8}
_FAVOUR = 100
_BLOCK_BITS = 5


class Known(NamedTuple):
    """The known n-grams of one field of a batch."""

    counts: np.ndarray  # For each posting.
    terms: np.ndarray  # Places in the vocabulary, posting after posting.
    scales: np.ndarray  # For each posting, what its terms' IDF is multiplied by.


class Vocabulary:
    def __init__(self, slots: np.ndarray, fields: np.ndarray, idf: np.ndarray) -> None:
        self.slots, self.fields, self.idf = slots, fields, idf
        self._squares = idf.astype(np.float64) ** 2
        # `slots` are sorted, so a place is the first of its block plus a few bits. A table of every slot's place
        # would be four times the size, and miss the processor's cache.
        blocks = slots >> _BLOCK_BITS
        self._firsts = offsets_of(np.bincount(blocks, minlength=1 << (SLOT_BITS - _BLOCK_BITS))).astype(np.int32)
        self._codes = np.full(1 << SLOT_BITS, 0xFF, np.uint8)
        self._codes[slots] = fields.astype(np.uint8) << _BLOCK_BITS | np.arange(len(slots)) - self._firsts[blocks]

    def __len__(self) -> int:
        return len(self.slots)

    def find(self, grams: Grams, field: int) -> Known:
        offsets, slots = grams.bags[field]
        within = self._codes.take(slots) ^ (field << _BLOCK_BITS)
        found = np.flatnonzero(within < 1 << _BLOCK_BITS)
        terms = self._firsts.take(slots.take(found) >> _BLOCK_BITS) + within.take(found)
        counts = np.diff(np.searchsorted(found, offsets))
        norms = np.sqrt(sums_by_row(self._squares, terms, counts))
        return Known(counts, terms, FIELD_NORMS[field] / np.maximum(norms, 1))


def build_vocabulary(batches: Sequence[Grams], limit: int, favoured: Sequence[Grams] = ()) -> Vocabulary:
    """The commonest n-grams, at most `limit`. Those of short fields, and of `favoured` postings, may be rarer."""
    standing, fields, idf = np.zeros((3, 1 << SLOT_BITS), np.float32)
    for field in FIELD_NORMS:
        bags = [batch.bags[field] for batch in (*batches, *favoured)]
        postings = sum(np.count_nonzero(np.diff(bag.offsets)) for bag in bags)
        slots, counts = np.unique(np.concatenate([bag.slots for bag in bags]), return_counts=True)
        worth = counts * (1.0 if field in (OPENING, DESCRIPTION) else 4.0)
        for batch in favoured:
            worth[np.searchsorted(slots, batch.bags[field].slots)] += _FAVOUR
        # Where two fields hash to one slot, it goes to the one that uses it more.
        better = worth > standing[slots]
        standing[slots[better]], fields[slots[better]] = worth[better], field
        idf[slots[better]] = 1 + np.log(postings / counts[better])
    slots = np.flatnonzero(standing >= 2)
    slots = np.sort(slots[np.argsort(-standing[slots], kind="stable")[:limit]])
    return Vocabulary(slots.astype(np.uint32), fields[slots].astype(np.int8), idf[slots].astype(np.float16))
