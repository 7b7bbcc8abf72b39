"""Raw text as a reader would see it, with the way back to the raw offsets."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ner.arrays import ranges
from skilltide_core.postings.fields.markup import plain_text

_HINT = re.compile(r"[<&\\_\xad\u200b-\u200f\u2060\ufeff]")
# Anything that may be markup. `plain_text` decides what each reads as, as it does for the warehouse.
_PIECE = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1 ?>"
    r"|<(?P<name>[a-z][a-z0-9]*+)>|<[a-z/!?][^<>]*+>|&lt;/?[a-z](?:(?!&[lg]t;).){0,500}+&gt;"
    r"|&(?:amp;)*+(?:#?[a-z0-9]{1,32}+[;；]|nbsp)?|(?:\\[rnt])++(?![a-z])|\\r\\n|\\xa0|\\u[0-9a-f]{4}|_x00[0-9a-f]{2}_"
    r"|[\xad\u200b-\u200f\u2060\ufeff]++",
    re.IGNORECASE | re.DOTALL,
)
_CLOSING = re.compile(r"</([a-zA-Z][a-zA-Z0-9]*+)>")


class Readable(NamedTuple):
    text: str
    starts: np.ndarray  # For each character, where it starts in the raw text...
    ends: np.ndarray  # ...and where it ends, which for an entity is several characters on.


def without_markup(raw: str) -> Readable | None:
    """None if there is no markup."""
    if not _HINT.search(raw):
        return None
    closed = set(_CLOSING.findall(raw))
    parts, runs, done = [], [], 0
    for piece in _PIECE.finditer(raw):
        read = _reads_as(piece[0] + (f"</{piece['name']}>" if piece["name"] in closed else ""))
        if len(read) <= 1 and read != piece[0]:
            parts += [raw[done : piece.start()], read]
            runs += [(done, piece.start() - done, 1), (piece.start(), len(read), len(piece[0]))]
            done = piece.end()
    if not parts:
        return None
    firsts, lengths, widths = np.array([*runs, (done, len(raw) - done, 1)]).T
    starts = ranges(firsts, lengths)
    return Readable("".join(parts) + raw[done:], starts, starts + np.repeat(widths, lengths))


@lru_cache(4096)
def _reads_as(piece: str) -> str:
    return plain_text(f".{piece}.")[1:-1]


def readable_text(raw: str) -> str:
    readable = without_markup(raw)
    return raw if readable is None else readable.text
