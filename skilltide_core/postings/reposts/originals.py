"""Which postings of one block are originals, and which repeat them."""

from collections import defaultdict, deque
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from skilltide_core.postings.reposts.likeness import BINS, nearly_the_same

#: Up to this many originals, a posting is compared with each. Past it, only with those that share a band of its sketch.
_FEW = 64
_BAND_BYTES = 4
#: Boilerplate gives thousands of texts the same band. Keeping only the latest few keeps the work linear.
_ORIGINALS_PER_BAND = 8


class Member(NamedTuple):
    posting_id: str
    day: date | None
    copy_key: int
    sketch: bytes


class Originals:
    """The originals of one block so far. Offer it the block's postings by day, undated last, and then by id."""

    def __init__(self, days: int) -> None:
        self._days = days
        self._all: list[Member] = []
        self._by_text: dict[int, list[int]] = defaultdict(list)
        self._by_band: dict[tuple[int, bytes], deque[int]] = defaultdict(lambda: deque(maxlen=_ORIGINALS_PER_BAND))
        self._indexed = 0

    def original_of(self, posting: Member) -> str | None:
        """The earliest original that the posting repeats. If there is none, it becomes an original itself."""
        near = [self._all[index] for index in self._candidates(posting)]
        if near := [original for original in near if self._is_open(original, posting)]:
            alike = nearly_the_same(posting.sketch, [original.sketch for original in near])
            for original, is_alike in zip(near, alike.tolist(), strict=True):
                if is_alike or original.copy_key == posting.copy_key:
                    return original.posting_id
        self._by_text[posting.copy_key].append(len(self._all))
        self._all.append(posting)
        return None

    def _is_open(self, original: Member, posting: Member) -> bool:
        return posting.day is None or original.day is None or (posting.day - original.day).days <= self._days

    def _candidates(self, posting: Member) -> Iterable[int]:
        if len(self._all) <= _FEW:
            return range(len(self._all))
        for index in range(self._indexed, len(self._all)):
            for band in _bands(self._all[index].sketch):
                self._by_band[band].append(index)
        self._indexed = len(self._all)
        found = set(self._by_text.get(posting.copy_key, ()))
        for band in _bands(posting.sketch):
            found.update(self._by_band.get(band, ()))
        return sorted(found)


def _bands(sketch: bytes) -> list[tuple[int, bytes]]:
    bands = ((start, sketch[start : start + _BAND_BYTES]) for start in range(0, BINS, _BAND_BYTES))
    return [(start, band) for start, band in bands if any(band)]
