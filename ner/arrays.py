"""Strings as arrays of code points, and ragged rows laid end to end."""

from collections.abc import Sequence, Sized

import numpy as np

_CACHED_BYTES = 1 << 19  # This much stays in the processor's cache between one operation and the next.


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(points: np.ndarray) -> str:
    return points.astype(np.uint32, copy=False).tobytes().decode("utf-32-le")


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each row begins, and last where they all end."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def lengths_of(rows: Sequence[Sized]) -> np.ndarray:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def by_budget(lengths: np.ndarray, budget: int) -> list[slice]:
    """Runs of rows whose total length passes `budget` by less than one row."""
    cuts = np.flatnonzero(np.diff(offsets_of(lengths)[:-1] // budget, prepend=-1)).tolist()
    return list(map(slice, cuts, [*cuts[1:], len(lengths)]))


def sums_by_row(table: np.ndarray, places: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each row of `places`, the sum of what `table` holds at them."""
    sums, filled = np.zeros((len(lengths), *table.shape[1:]), table.dtype), np.flatnonzero(lengths)
    offsets = offsets_of(lengths[filled])
    for part in by_budget(lengths[filled] * table[:1].nbytes, _CACHED_BYTES):
        first, stop = offsets[part.start], offsets[part.stop]
        sums[filled[part]] = np.add.reduceat(table.take(places[first:stop], 0), offsets[part] - first)
    return sums
