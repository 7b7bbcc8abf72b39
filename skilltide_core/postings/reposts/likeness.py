"""Small summaries of texts, from which to tell that two are the same or nearly so."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import xxhash

from skilltide_core.folding import fold_table

#: A sketch is a one-permutation MinHash of a text's runs of four letters, with one byte for each bin (0 if empty),
#: and then the number of runs.
BINS = 256
_RUN = 4
_SKETCH = np.dtype([("bins", np.uint8, BINS), ("runs", "<u4")])
#: Two texts are nearly the same when this share of their runs is common to both (Jaccard similarity) ...
_LEAST_SHARED = 0.7
#: ... or when the shorter lies within the longer and is a good part of it, as when a list of benefits is added.
_LEAST_CONTAINED, _LEAST_SHARED_IF_CONTAINED = 0.92, 0.45
_MIX = np.uint64(0x9E3779B97F4A7C15)
_EMPTY = np.iinfo(np.uint32).max
#: The arrays of this many texts stay in the processor's cache.
_AT_ONCE = 64


@cache
def _letters() -> np.ndarray:
    """For each code point its folded form, or 0 for layout and punctuation, which boards change freely."""
    return np.array([ord(c) if c.isalnum() or c in "+#" else 0 for c in fold_table()], np.uint16)


def summarise(texts: Sequence[str]) -> tuple[list[int | None], list[bytes | None]]:
    """For each text, a hash of its letters and digits, and its sketch. Both are None for a text with none."""
    hashes: list[int | None] = []
    sketches: list[bytes] = []
    for first in range(0, len(texts), _AT_ONCE):
        some = texts[first : first + _AT_ONCE]
        points = np.frombuffer("".join(some).encode("utf-32-le"), np.uint32)
        letters, bounds = _letters().take(points, mode="clip"), np.cumsum([0, *map(len, some)])
        letters, bounds = _only(letters > 0, letters, bounds)
        hashes += [xxhash.xxh3_64_intdigest(letters[a:b].data) if a < b else None for a, b in pairwise(bounds.tolist())]
        # Digits are mostly the numbering of a list, which shifts when a line is added.
        worded = (letters < ord("0")) | (letters > ord("9"))
        sketches += _sketches(*_only(worded, letters, bounds)).view(f"V{_SKETCH.itemsize}").tolist()
    return hashes, [None if exact is None else sketch for exact, sketch in zip(hashes, sketches, strict=True)]


def _only(kept: np.ndarray, letters: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the letters, and the bounds between texts among them."""
    positions = np.flatnonzero(kept)
    return letters.take(positions), np.searchsorted(positions, bounds)


def _sketches(letters: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    lengths = np.diff(bounds)
    least = np.full(len(lengths) * BINS, _EMPTY, np.uint32)
    # Four 16-bit letters side by side are one 64-bit number.
    padded = np.concatenate([letters, np.zeros(_RUN, np.uint16)], dtype="<u2")
    mixed = np.ndarray(len(letters), "<u8", padded, strides=(2,)) * _MIX
    mixed ^= mixed >> np.uint64(32)
    mixed *= _MIX
    values = (mixed >> np.uint64(24)).astype(np.uint32)
    past_the_end = (bounds[:, None] - np.arange(1, _RUN)).ravel()
    values[past_the_end[past_the_end >= 0]] = _EMPTY
    slots = np.repeat(np.arange(0, len(least), BINS), lengths) + (mixed >> np.uint64(56)).view(np.int64)
    np.minimum.at(least, slots, values)
    sketches = np.empty(len(lengths), _SKETCH)
    sketches["bins"] = ((least - least // 255 * 255 + 1) * (least != _EMPTY)).reshape(-1, BINS)
    sketches["runs"] = np.maximum(lengths - _RUN + 1, 1)
    return sketches


def nearly_the_same(sketch: bytes, others: Sequence[bytes]) -> np.ndarray:
    """For each of the others, whether its text is nearly the same as this one."""
    own, rest = np.frombuffer(sketch, _SKETCH), np.frombuffer(b"".join(others), _SKETCH)
    agreeing = ((rest["bins"] == own["bins"]) & (own["bins"] > 0)).sum(axis=1)
    shared = agreeing / np.maximum((rest["bins"] | own["bins"] > 0).sum(axis=1), 1)
    contained = shared / (1 + shared) * (own["runs"] + rest["runs"]) / np.minimum(own["runs"], rest["runs"])
    return (shared >= _LEAST_SHARED) | ((contained >= _LEAST_CONTAINED) & (shared >= _LEAST_SHARED_IF_CONTAINED))
