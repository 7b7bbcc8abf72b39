"""The embedding tables of the convolutional tagger, and which of their rows describe each character."""

from typing import NamedTuple

import numpy as np

from ner.arrays import offsets_of
from ner.features import COLUMN_SIZES, Batch, word_starts


class Table(NamedTuple):
    bits: int  # The table has 2 ** bits rows.
    width: int
    lookups: int = 1


TABLES = {
    "character": Table(12, 64),
    "bigram": Table(17, 32),
    "trigram": Table(18, 16),
    "word": Table(16, 32),
    "feature": Table(11, 8, len(COLUMN_SIZES) - 1),
    "clause": Table(13, 8, 2),
}
WIDTH = sum(table.width * table.lookups for table in TABLES.values())
_MIX = np.uint32(0x9E3779B1)
_POWERS = np.cumprod(np.full(128, _MIX), dtype=np.uint32)
_FEATURES = [0, *range(2, len(COLUMN_SIZES))]  # All but the part of speech.
_FEATURE_STARTS = offsets_of(np.array(COLUMN_SIZES))[_FEATURES, None].astype(np.int16)


def table_rows(batch: Batch, characters: np.ndarray) -> dict[str, np.ndarray]:
    """For each table, [characters, lookups]. `characters` gives the row of each code point."""
    points, firsts = batch.points, offsets_of(batch.lengths)[:-1]
    previous, following = np.roll(points, 1), np.roll(points, -1)
    previous[firsts] = following[firsts - 1] = 0
    bigrams = (points * _MIX + following) * _MIX

    starts = word_starts(batch)
    word_lengths = np.diff(starts, append=len(points))
    place = np.arange(len(points)) - np.repeat(starts, word_lengths)
    words = np.add.reduceat(points * _POWERS.take(place, mode="clip"), starts, dtype=np.uint32)

    # How a clause begins and ends (熟悉…, …相关专业) reaches further than the convolutions do.
    opens = (points == ord(",")) | (points == ord(":"))
    opens[firsts] = True
    clause_starts = np.flatnonzero(opens)
    clause_lengths = np.diff(clause_starts, append=len(points))
    edges = np.stack([np.minimum(1, clause_lengths - 1), np.maximum(clause_lengths - 2, 0)], 1)
    clauses = bigrams[clause_starts[:, None] + edges] + np.array([0, _MIX], np.uint32)
    return {
        "character": characters.take(points)[:, None],
        "bigram": _top_bits(bigrams, "bigram")[:, None],
        "trigram": _top_bits((bigrams * _MIX + previous) * _MIX, "trigram")[:, None],
        "word": np.repeat(_top_bits(words * _MIX, "word"), word_lengths)[:, None],
        "feature": (batch.columns[_FEATURES] + _FEATURE_STARTS).T,
        "clause": np.repeat(_top_bits(clauses, "clause"), clause_lengths, axis=0),
    }


def _top_bits(hashes: np.ndarray, table: str) -> np.ndarray:
    return (hashes >> (32 - TABLES[table].bits)).view(np.int32)
