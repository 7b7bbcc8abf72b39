"""What the published taggers are told about each character: itself, and the Seg, Pos and Con of its jieba word."""

import re
from collections.abc import Sequence

import numpy as np

from ner.arrays import code_points, from_code_points
from ner.features import PARTS_OF_SPEECH, Batch, word_starts

CHARACTERS = 4096
#: How many values each column of `character_columns` takes.
SIZES = {"character": CHARACTERS, "seg": 4, "pos": len(PARTS_OF_SPEECH), "con": 5}
# A word's class is a letter: noun, verb, adjective, adverb (d), the particle 的 (u), connector, or else a dot.
_CLASSES = {"n": "n ng nr nrt ns nt nz vn an eng j l", "v": "v vg", "a": "a ad b z", "d": "d", "u": "uj", "c": "c"}
_CLASS_OF_PART = code_points(
    "".join(next((c for c, parts in _CLASSES.items() if part in parts.split()), ".") for part in PARTS_OF_SPEECH)
)
_CONNECTORS = code_points("、/")
_CONTEXTS = {
    1: re.compile("(v)(?=n)"),  # A verb before a noun.
    2: re.compile("(d?a+u?)(?=n)"),  # An adjective or its phrase before a noun.
    3: re.compile("(?<=n)(c)(?=n)"),  # A connector between nouns.
    4: re.compile("vn(?:c?n)*(?<=n)(n)"),  # The last of verb, noun, noun, where a coordinated list is one noun.
}


def needs_parts_of_speech(parts: Sequence[str]) -> bool:
    return "pos" in parts or "con" in parts


def context_codes(batch: Batch) -> np.ndarray:
    """Con. A section code is a word of no class, so no pattern reaches from one sentence into the next."""
    starts = word_starts(batch)
    classes = _CLASS_OF_PART[batch.columns[1, starts]]
    classes[np.isin(batch.points[starts], _CONNECTORS)] = ord("c")
    spoken = np.flatnonzero(batch.points[starts] != ord(" "))
    letters, codes = from_code_points(classes[spoken]), np.zeros(len(starts), np.int16)
    for code, pattern in _CONTEXTS.items():
        for match in pattern.finditer(letters):
            codes[spoken[match.start(1) : match.end(1)]] = code
    return np.repeat(codes, np.diff(starts, append=len(batch.points)))


def character_columns(batch: Batch, characters: np.ndarray) -> np.ndarray:
    """[characters, len(SIZES)]. `characters` gives the embedding row of each code point."""
    columns = (characters.take(batch.points), batch.columns[0] & 3, batch.columns[1], context_codes(batch))
    return np.stack(columns, axis=1).astype(np.int64)
