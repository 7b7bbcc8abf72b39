"""CoNLL files: a token and its tag on each line, and a blank line between texts."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ner.labels.spans import LabelError, Labelled, Span, checked

UNTYPED = "entity"
_TAG = re.compile(r"[Oo]|([BIMESLUbimeslu])(?:[-_](.+))?")
_COLUMNS = re.compile(r"[ \t]+")
_OPENING, _CLOSING = "BSU", "ELSU"
Token = tuple[str, str, str]  # Its text, its place in a span (a letter), and the span's type.


def read_conll(lines: Iterable[str]) -> list[Labelled]:
    """Reads BIO, IOB1, BMES, BIOES and BILOU. The token is the first column and the tag is the last."""
    texts = [list(filter(None, tokens)) for filled, tokens in groupby(_tokens(lines), bool) if filled]
    lengths = [len(token[0]) for tokens in texts for token in tokens]
    # With one character a line, `J a v a` is one word. With one word a line, Latin words had spaces between them.
    words = sum(length > 1 for length in lengths) > 0.01 * len(lengths)
    return [_text(tokens, words) for tokens in texts]


def _tokens(lines: Iterable[str]) -> Iterator[Token | None]:
    for number, line in enumerate(lines, 1):
        *before, last = _COLUMNS.split(line.rstrip())
        if not last or line.startswith("-DOCSTART-"):
            yield None
        elif before and (tag := _TAG.fullmatch(last)):
            yield before[0] or " ", (tag[1] or "O").upper(), tag[2] or ""
        elif not line.startswith("#"):
            raise LabelError(f"line {number}", f"{line.strip()[:40]!r} is not a token and a tag such as O or B-ORG")


def _text(tokens: Iterable[Token], words: bool) -> Labelled:
    pieces, length, inside = [""], 0, False
    spans: list[Span] = []
    for token, place, kind in tokens:
        if words and (pieces[-1] and pieces[-1][-1].isascii()) and token[0].isascii() and token[0].isalnum():
            pieces.append(" ")
            length += 1
        pieces.append(token)
        start, length = length, length + len(token)
        if place != "O" and inside and place not in _OPENING and kind in ("", spans[-1][2]):
            spans[-1] = (spans[-1][0], length, spans[-1][2])
        elif place != "O":
            spans.append((start, length, kind or UNTYPED))
        inside = place != "O" and place not in _CLOSING
    return checked("".join(pieces), spans)
