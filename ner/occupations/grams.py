"""Postings as sets of hashed n-grams, which every classifier reads.

A token is one Chinese character, one Latin word or one run of punctuation, so no word segmentation is needed.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from ner.arrays import code_points, from_code_points, lengths_of, offsets_of
from ner.occupations.tables import DATA
from skilltide_core.folding import fold_table

Texts = Sequence[str | None]

RANKS = DATA / "ranks.txt"
SLOT_BITS = 22
#: A title's head is what its name ends with: 测试 in 高级Java测试工程师(北京). The opening is a description's start.
FIELDS = TITLE, HEAD, OPENING, DESCRIPTION, EMPLOYER = range(5)
TITLE_CHARACTERS, OPENING_TOKENS, DESCRIPTION_CHARACTERS = 100, 70, 3000
#: Small enough to stay in the processor's cache, and for a slot and its row number to fit in 32 bits.
_BATCH = 256

_PAUSE, _SPACE, _DIGIT, _LETTER, _HAN = range(5)
_MIX = np.uint32(0x9E3779B1)
_BRACKETED = re.compile(r"(?<!\n)[(\[【<〔][^()\[\]【】<>〔〕\n]*[)\]】>〕]")


class Bag(NamedTuple):
    """The distinct n-grams of one field of a batch, sorted by posting."""

    offsets: np.ndarray  # Where each posting's slots begin, and last where they all end.
    slots: np.ndarray


class Grams(NamedTuple):
    size: int
    bags: tuple[Bag, ...]  # One for each of FIELDS.


class _Tokens(NamedTuple):
    rows: np.ndarray
    hashes: np.ndarray  # Zero for a pause. Each row starts and ends with one.


def read_grams(titles: Texts, descriptions: Texts, employers: Texts | None = None) -> Iterator[Grams]:
    """Batch after batch, in order."""
    postings = zip(titles, descriptions, [None] * len(titles) if employers is None else employers, strict=True)
    while batch := list(islice(postings, _BATCH)):
        yield _read_batch(*zip(*batch, strict=True))


def _read_batch(titles: Texts, descriptions: Texts, employers: Texts) -> Grams:
    title_points, title_lengths = _folded(titles, TITLE_CHARACTERS)
    text = _tokens(*_folded(descriptions, DESCRIPTION_CHARACTERS))
    starts = np.searchsorted(text.rows, np.arange(len(titles), dtype=np.uint32))
    early = np.arange(len(text.rows)) < (starts + OPENING_TOKENS).take(text.rows)
    bags = (
        _bag(TITLE, _tokens(title_points, title_lengths), 3),
        _bag(HEAD, _tokens(*_names(title_points, title_lengths)), 5, endings=True),
        _bag(OPENING, _Tokens(text.rows[early], text.hashes[early]), 2),
        _bag(DESCRIPTION, text, 2),
        _bag(EMPLOYER, _tokens(*_folded(employers, TITLE_CHARACTERS)), 3),
    )
    return Grams(len(titles), bags)


@cache
def _fold_points() -> np.ndarray:
    return code_points(fold_table())


@cache
def _kinds() -> np.ndarray:
    characters = np.arange(0x10000, dtype=np.uint32).view("U1")
    kinds = np.full(0x10000, _PAUSE, np.uint8)
    kinds[np.strings.isalpha(characters)] = _LETTER
    kinds[0x3400:0xA000] = _HAN
    kinds[code_points("0123456789")] = _DIGIT
    kinds[code_points(" \t\u200b\ufeff")] = _SPACE
    return kinds


@cache
def _ranks() -> re.Pattern[str]:
    words = RANKS.read_text(encoding="utf-8").split()
    return re.compile("|".join(re.escape(word) + r"\b" * word.isascii() for word in sorted(words, key=len)[::-1]))


def _folded(texts: Texts, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The texts end to end, each between two line breaks, and the length of each."""
    cut = [f"\n{text.lstrip()[:limit]}\n" if text else "\n\n" for text in texts]
    return _fold_points().take(code_points("".join(cut)), mode="clip"), lengths_of(cut)


def _names(points: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Titles without their asides and words of rank."""
    joined = from_code_points(np.where((points >> 11) == 0x1B, ord("/"), points))  # Lone surrogates cannot be decoded.
    edges = offsets_of(lengths).tolist()
    names = [_ranks().sub("", _BRACKETED.sub("/", joined[a:b])) for a, b in pairwise(edges)]
    return code_points("".join(names)), lengths_of(names)


def _tokens(points: np.ndarray, lengths: np.ndarray) -> _Tokens:
    kinds = _kinds().take(points)
    # + and # are pauses, as in 销售+运营, except in C++ and C#.
    signs = np.flatnonzero(points == ord("c")) + 1
    kinds[signs[points[signs] == ord("#")]] = kinds[signs[points[signs] == ord("+")]] = _LETTER
    letters = kinds == _LETTER
    in_word = letters | (kinds == _DIGIT)
    hashes = np.where(kinds == _HAN, points, np.uint32(0))
    kept = ~in_word & (kinds != _SPACE)

    at = np.flatnonzero(in_word)
    if len(at):
        firsts = np.flatnonzero(np.diff(at, prepend=-2) > 1)
        places = np.arange(len(at)) - np.repeat(firsts, np.diff(firsts, append=len(at)))
        words = np.add.reduceat(_scramble(points[at] + (places << 16).astype(np.uint32)), firsts, dtype=np.uint32)
        # A bare number is a pause: it counts the items of a list, or states pay.
        hashes[at[firsts]] = np.where(np.logical_or.reduceat(letters[at], firsts), words | np.uint32(1 << 16), 0)
        kept[at[firsts]] = True

    rows, hashes = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)[kept], hashes[kept]
    spoken = hashes != 0
    spoken[1:] |= spoken[:-1] | (rows[1:] != rows[:-1])
    spoken[:1] = True
    return _Tokens(rows[spoken], hashes[spoken])


def _scramble(hashes: np.ndarray) -> np.ndarray:
    hashes = hashes * _MIX
    return (hashes ^ (hashes >> 15)) * _MIX


def _bag(field: int, tokens: _Tokens, longest: int, endings: bool = False) -> Bag:
    """The n-grams up to `longest`. A pause may stand at either end of one; with `endings` it must stand last."""
    rows, hashes = tokens
    spoken = hashes != 0
    keys = []
    grams = np.full(len(hashes) + 1, field + 1, np.uint32)
    wanted = spoken
    for size in range(1, longest + 1):
        grams = _scramble(grams[:-1] * _MIX + hashes[size - 1 :])
        if size == 2:
            wanted = spoken[:-1] | spoken[1:]
        elif size > 2:
            wanted = wanted[:-1] & spoken[size - 2 : -1]
        wanted = wanted & (rows[: len(grams)] == rows[size - 1 :])
        keep = wanted & ~spoken[size - 1 :] if endings else wanted
        keys.append(((rows[size - 1 :] << SLOT_BITS) | (grams >> (32 - SLOT_BITS)))[keep])
    ordered = np.sort(np.concatenate(keys))
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    distinct = ordered.compress(first)
    offsets = np.searchsorted(distinct, np.arange(rows[-1] + 2, dtype=np.uint32) << SLOT_BITS)
    return Bag(offsets, distinct & ((1 << SLOT_BITS) - 1))
