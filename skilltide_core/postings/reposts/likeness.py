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


@cache
def _letters() -> np.ndarray:
    """For each code point its folded form, or 0 for layout and punctuation, which boards change freely."""
    return np.array([ord(c) if c.isalnum() or c in "+#" else 0 for c in fold_table()], np.uint16)


def summarise(texts: Sequence[str]) -> tuple[list[int | None], list[bytes | None]]:
    """For each text, a hash of its letters and digits, and its sketch. Both are None for a text with none."""
    points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    letters = _letters()[np.where(points > 0xFFFF, 0, points)]
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in texts])[letters > 0]
    letters = letters[letters > 0]
    bounds = np.searchsorted(owners, np.arange(len(texts) + 1)).tolist()
    hashes = [xxhash.xxh3_64_intdigest(letters[a:b].data) if a < b else None for a, b in pairwise(bounds)]
    # Digits are mostly the numbering of a list, which shifts when a line is added.
    worded = (letters < ord("0")) | (letters > ord("9"))
    sketches = _sketches(letters[worded], owners[worded], len(texts))
    return hashes, [None if exact is None else sketch.tobytes() for exact, sketch in zip(hashes, sketches, strict=True)]


def _sketches(letters: np.ndarray, owners: np.ndarray, texts: int) -> np.ndarray:
    least = np.full(texts * BINS, _EMPTY, np.uint32)
    if len(letters) >= _RUN:
        # Four 16-bit letters side by side are one 64-bit number.
        runs = np.ndarray(len(letters) - _RUN + 1, "<u8", letters.astype("<u2"), strides=(2,))
        whole = owners[: len(runs)] == owners[_RUN - 1 :]
        mixed = runs[whole] * _MIX
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIX
        slots = owners[: len(runs)][whole].astype(np.int64) * BINS + (mixed >> np.uint64(56)).astype(np.int64)
        np.minimum.at(least, slots, (mixed >> np.uint64(24)).astype(np.uint32))
    sketches = np.empty(texts, _SKETCH)
    sketches["bins"] = np.where(least == _EMPTY, 0, least % 255 + 1).reshape(texts, BINS)
    sketches["runs"] = np.maximum(np.bincount(owners, minlength=texts) - _RUN + 1, 1)
    return sketches


def nearly_the_same(sketch: bytes, others: Sequence[bytes]) -> np.ndarray:
    """For each of the others, whether its text is nearly the same as this one."""
    own, rest = np.frombuffer(sketch, _SKETCH), np.frombuffer(b"".join(others), _SKETCH)
    agreeing = ((rest["bins"] == own["bins"]) & (own["bins"] > 0)).sum(axis=1)
    shared = agreeing / np.maximum((rest["bins"] | own["bins"] > 0).sum(axis=1), 1)
    contained = shared / (1 + shared) * (own["runs"] + rest["runs"]) / np.minimum(own["runs"], rest["runs"])
    return (shared >= _LEAST_SHARED) | ((contained >= _LEAST_CONTAINED) & (shared >= _LEAST_SHARED_IF_CONTAINED))
