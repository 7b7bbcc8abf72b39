"""Texts cut into the short sentences that every tagger reads.

A sentence is a string whose first character codes the section that it stands in (duties, pay and so on). Its tags
depend on that string alone, so a repeated sentence is tagged once and no text can affect another.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ner.arrays import code_points, from_code_points, lengths_of, offsets_of, ranges
from skilltide_core.data_tables import read_rows
from skilltide_core.folding import fold_table

LONGEST = 125
SECTIONS = 8
UNREADABLE = 0xFFFD  # Stands for a surrogate, a private character or one above U+FFFF.
HEADINGS = Path(__file__).parent / "data" / "headings.csv"
_ENDS = "\n\r\x0b\x0c\x85\u2028\u2029。;!?•●◆■★"
_ITEM_NUMBER = re.compile(r"[0-9](?<![A-Za-z0-9./+#-][0-9])[0-9]?(?:[、.)](?![0-9])|(?<![^\n][0-9])[、,](?![0-9]级))")
_FULL_STOP = re.compile(r"\.(?<=[a-z)]\.)(?= +[A-Z])")
_PAUSES = (",", "、", " ", "/", ")")


class Sentences(NamedTuple):
    strings: list[str]
    text: np.ndarray  # The index of the text that each came from.
    start: np.ndarray  # Where in that text it begins, not counting the section code.


@cache
def _plain_points() -> np.ndarray:
    """Folds width and script but not Latin case, which tells `Go` from `go`. Every sentence end becomes a newline."""
    table = code_points(fold_table()).copy()
    table[0x41:0x5B] = table[0xFF21:0xFF3B] = np.arange(0x41, 0x5B)
    ends = np.isin(table, code_points(_ENDS))
    table[:0x20] = table[0x7F:0xA1] = table[0x2000:0x2010] = table[0xFEFF] = ord(" ")
    table[0xD800:0xF900] = table[0xFFFF] = UNREADABLE
    table[ends] = ord("\n")
    return table


@cache
def _starts_a_word() -> np.ndarray:
    return np.strings.isalnum(np.arange(0x10000, dtype=np.uint32).view("U1"))


def read_headings() -> list[list[str]]:
    """The headings of each section, by its code. Section 0 has none."""
    return [[], *(row["headings"].split() for row in read_rows(HEADINGS))]


@cache
def _headings() -> tuple[re.Pattern[str], dict[str, int]]:
    sections = {heading: code for code, headings in enumerate(read_headings()) for heading in headings}
    spellings = {form for heading in sections for form in (heading, heading.title(), heading.upper())}
    # The pattern reads the text backwards, so that only a colon, bracket or line end starts a search.
    backwards = "|".join(form[::-1] for form in sorted(spellings, key=lambda form: (-len(form), form)))
    finals = "".join(sorted({form[-1] for form in spellings}))
    return re.compile(rf"[:】\]\n] ?(?=[{finals}])({backwards})"), sections


def plain_points(text: str) -> np.ndarray:
    return _plain_points().take(code_points(text), mode="clip")


def as_sentences(phrases: Sequence[str]) -> list[str]:
    """Each phrase as one sentence under no heading, cut short if it is too long to be one."""
    cut = [phrase[:LONGEST] for phrase in phrases]
    joined = from_code_points(plain_points("".join(cut)))
    return ["\0" + joined[start:end] for start, end in pairwise(offsets_of(lengths_of(cut)).tolist())]


def split_sentences(texts: Sequence[str]) -> Sentences:
    points = plain_points("\n" + "\n".join(texts) + "\n")
    joined = from_code_points(points)
    text_starts = offsets_of(lengths_of(texts) + 1) + 1
    heading_starts, sections = _find_headings(joined)

    skipped = points == ord("\n")
    for pattern in (_ITEM_NUMBER, _FULL_STOP):
        firsts, ends = np.fromiter(map(re.Match.span, pattern.finditer(joined)), (np.int64, 2)).T
        skipped[ranges(firsts, ends - firsts)] = True
    opens = ~skipped & np.roll(skipped, 1)
    opens[heading_starts] = True
    starts = np.flatnonzero(opens)
    stops = np.flatnonzero(opens | skipped)
    starts, ends = _trim(points, starts, stops[np.searchsorted(stops, starts, "right")])
    starts, ends = _cut_long(joined, starts, ends)

    text = np.searchsorted(text_starts, starts, "right") - 1
    heading = np.searchsorted(heading_starts, starts, "right")
    section = np.where(np.append(-1, heading_starts)[heading] >= text_starts[text], np.append(0, sections)[heading], 0)
    pieces = zip(from_code_points(section), starts.tolist(), ends.tolist(), strict=True)
    return Sentences([code + joined[start:end] for code, start, end in pieces], text, starts - text_starts[text])


def _find_headings(joined: str) -> tuple[np.ndarray, np.ndarray]:
    pattern, sections = _headings()
    found = []
    for match in pattern.finditer(joined[::-1]):
        start = len(joined) - match.end()
        # With no colon after it, a heading must also begin its line: `负责薪酬福利` is a duty.
        if match[0][0] != "\n" or joined[start - 1] in "\n 、":
            found.append((start, sections[match[1][::-1].lower()]))
    starts, codes = np.array(found[::-1], np.int64).reshape(-1, 2).T
    return starts, codes


def _trim(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drops bullets and spaces at the edges, and sentences with no word."""
    word = _starts_a_word().take(points)
    word[:-1] |= (points[:-1] == ord(".")) & (points[1:] | 0x20 == ord("n"))  # .NET
    words = np.append(np.flatnonzero(word), len(points))
    visible = np.flatnonzero(points != ord(" "))
    starts, ends = words[np.searchsorted(words, starts)], visible[np.searchsorted(visible, ends) - 1] + 1
    return starts[starts < ends], ends[starts < ends]


def _cut_long(joined: str, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cuts = []
    long = ends - starts > LONGEST
    for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True):
        while end - start > LONGEST:
            pauses = (joined.rfind(pause, start + LONGEST // 3, start + LONGEST) + 1 for pause in _PAUSES)
            start = next(filter(None, pauses), start + LONGEST)
            cuts.append(start)
    added = np.array(cuts, np.int64)
    return np.sort(np.append(starts, added)), np.sort(np.append(ends, added))
