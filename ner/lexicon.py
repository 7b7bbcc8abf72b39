"""Terms known when a model was trained, and where they occur in a batch. The lexicon is frozen with the weights."""

from collections.abc import Iterator, Mapping

import numpy as np

from ner.arrays import offsets_of

LONGEST_TERM = 24
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# A term's status. Below LABELLED it was never labelled; from there on, a higher one was labelled more reliably.
ABSENT, LABELLED, STATUSES = 0, 25, 49
_LENGTH_CLASS = [0, 0, 1, 2, 3, 4, 4] + [5] * LONGEST_TERM
CODES = STATUSES * 6
COLUMNS = 6
_SLOT_SHIFT, _BUCKET_SHIFT = 42, 45
_GOES_ON, _MAY_END = 1, 2


def prefix_hashes(points: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For terms laid end to end, the hash of each whole term and the slots of all their beginnings."""
    starts = offsets_of(lengths)[:-1]
    hashes, prefixes = np.zeros(len(lengths), np.uint64), []
    for index in range(LONGEST_TERM):
        longer = np.flatnonzero(lengths > index)
        hashes[longer] = (hashes[longer] + points[starts[longer] + index]) * MULTIPLIER
        prefixes.append(hashes[lengths > index + 1])
    return hashes, np.unique(np.concatenate(prefixes) >> _SLOT_SHIFT).astype(np.uint32)


class Lexicon:
    def __init__(self, hashes: np.ndarray, prefixes: np.ndarray, status: np.ndarray) -> None:
        """`hashes` are sorted, and `status` is in their order."""
        self.hashes, self.prefixes, self.status = hashes, prefixes, status
        # A filter that rules out most strings with one look. It may let a wrong one through; the full hash decides.
        self._slots = np.zeros(1 << (64 - _SLOT_SHIFT), np.uint8)
        self._slots[prefixes] = _GOES_ON
        self._slots[hashes >> _SLOT_SHIFT] |= _MAY_END
        sizes = np.bincount((hashes >> _BUCKET_SHIFT).view(np.int64), minlength=1 << (64 - _BUCKET_SHIFT))
        self._buckets = offsets_of(sizes).astype(np.int32)
        self._keys = np.append(hashes, ~np.uint64(0))

    @classmethod
    def from_weights(cls, weights: Mapping[str, np.ndarray]) -> "Lexicon":
        return cls(weights["lexicon.hashes"], weights["lexicon.prefixes"], weights["lexicon.status"])

    @classmethod
    def empty(cls) -> "Lexicon":
        return cls(np.empty(0, np.uint64), np.empty(0, np.uint32), np.empty(0, np.uint8))

    def weights(self) -> dict[str, np.ndarray]:
        return {"lexicon.hashes": self.hashes, "lexicon.prefixes": self.prefixes, "lexicon.status": self.status}

    def matches(self, points: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each length in rising order, where terms start and which they are. None cuts a Latin word."""
        letter = (points >= ord("a")) & (points <= ord("z"))
        edge = np.concatenate(([True], ~(letter[:-1] & letter[1:]), [True], [False] * LONGEST_TERM))
        padded = np.append(points, np.zeros(LONGEST_TERM, points.dtype))
        starts = np.flatnonzero(edge[: len(points)])
        hashes = np.zeros(len(starts), np.uint64)
        for length in range(1, LONGEST_TERM + 1):
            hashes += padded[length - 1 :].take(starts)
            hashes *= MULTIPLIER
            slots = self._slots.take((hashes >> _SLOT_SHIFT).view(np.int64))
            maybe = np.flatnonzero(slots >= _MAY_END)
            places, wanted = starts.take(maybe), hashes.take(maybe)
            terms = self._find(wanted)
            hit = np.flatnonzero((self._keys.take(terms) == wanted) & edge[length:].take(places))
            if len(hit):
                yield length, places.take(hit), terms.take(hit)
            going = np.flatnonzero((slots & _GOES_ON).view(bool))
            if not len(going):
                break
            starts, hashes = starts.take(going), hashes.take(going)

    def _find(self, hashes: np.ndarray) -> np.ndarray:
        """`np.searchsorted`, begun from each hash's bucket."""
        places = self._buckets.take((hashes >> _BUCKET_SHIFT).view(np.int64))
        short = np.flatnonzero(self._keys.take(places) < hashes)
        while len(short):
            places[short] += 1
            short = short[self._keys[places[short]] < hashes[short]]
        return places

    def columns(self, points: np.ndarray) -> np.ndarray:
        """Codes of the longest, then the most reliable, term that begins at, ends at or runs through each character."""
        columns = np.zeros((COLUMNS, len(points)), np.int16)
        for length, starts, terms in self.matches(points):
            codes = self.status.take(terms).astype(np.int16) * 6 + _LENGTH_CLASS[length]
            present = np.flatnonzero(codes >= (ABSENT + 1) * 6)
            starts, codes = starts.take(present), codes.take(present)
            inner = (starts + np.arange(1, length - 1)[:, None]).ravel()
            marks = [(starts, codes), (starts + (length - 1), codes), (inner, np.tile(codes, max(length - 2, 0)))]
            for longest, best, (places, code) in zip(columns[:3], columns[3:], marks, strict=True):
                longest[places] = code  # Where a place comes twice, the last value stays.
                np.maximum.at(best, places, code)
        columns[3:] *= columns[3:] >= LABELLED * 6
        return columns
