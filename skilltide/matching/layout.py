"""A résumé in one spelling and one layout, in which a value follows its label and a colon."""

import re
import unicodedata
from collections.abc import Iterator

from skilltide.matching.terms import HAN, any_of, spellings
from skilltide_core.folding import fold

_LABELS = ("name_label", "personal_label", "contact_label", "title_label", "city_label", "pay_label")
_VALUED = frozenset(spellings(*_LABELS))
_KNOWN = _VALUED | set(spellings("years_label", "other_label"))
_DECORATION = re.compile(r"[*_`]{2,}|^[#>* ]+|[\u200b-\u200f\u2060\ufeff\xad\ud800-\udfff]")
_SPACED_OUT = re.compile(rf"(?<!{HAN}){HAN}(?: +{HAN}(?!{HAN})){{1,5}}")
_SPACED_LABEL = re.compile("|".join(" *".join(label) for label in sorted(_KNOWN) if len(label) == 2))
_BRACKETED_LABEL = re.compile(rf"[【\[]({any_of(*_LABELS)})[】\]]:?")
_TRANSLATED_LABEL = re.compile(rf"({any_of(*_LABELS)})(?<={HAN}) ?[/(]? ?{any_of(*_LABELS)}(?<=[A-Za-z])\)?")
_CELL_EDGE = re.compile("[\t|丨│]")


def plain_lines(text: str) -> list[str]:
    """Width and script are folded, but not case. The cells of a row are separated by `|`."""
    rows = (_cells(line) for line in unicodedata.normalize("NFKC", text).splitlines())
    return list(_labelled([row for row in rows if any(re.search(r"\w", cell) for cell in row)]))


def _cells(line: str) -> list[str]:
    line = _DECORATION.sub("", line)
    line = "".join(typed if typed.isascii() else plain for typed, plain in zip(line, fold(line), strict=True))
    cells = [" ".join(cell.split()) for cell in _CELL_EDGE.split(line.strip(" ").strip("|"))]
    # Forms space labels and names out to fill a column: 姓 名, 张 伟.
    cells = [_SPACED_LABEL.sub(_closed_up, cell) for cell in cells]
    cells = [_SPACED_OUT.sub(_closed_up_unless_values, cell) for cell in cells]
    return [_BRACKETED_LABEL.sub(r" \1:", _TRANSLATED_LABEL.sub(r"\1", cell)).strip() for cell in cells]


def _closed_up(found: re.Match[str]) -> str:
    return found[0].replace(" ", "")


def _closed_up_unless_values(found: re.Match[str]) -> str:
    return re.sub("(?<![男女]) (?![男女])", "", found[0])


def _label(cell: str) -> str:
    return cell.rstrip(": ").lower()


def _labelled(rows: list[list[str]]) -> Iterator[str]:
    """A value may stand in the cell after its label, or in the row below it."""
    at, unanswered = 0, False
    while at < len(rows):
        row, below = rows[at], rows[at + 1] if at + 1 < len(rows) else []
        at += 1
        if len(row) == 1 and len(words := row[0].split()) > 1 and all(_label(word) in _KNOWN for word in words):
            row, below = words, " ".join(below).split()
        labels = [_label(cell) for cell in row]
        heads_columns = _VALUED.intersection(labels) and 2 * sum(label in _KNOWN for label in labels) > len(row) + 1
        # Under a stack of labels, the first value is not the last label's.
        heads = heads_columns or (_VALUED.issuperset(labels) and not unanswered)
        if heads and len(below) == len(row) and not _has_label(below):
            row, at = [f"{label}:{value}" for label, value in zip(labels, below, strict=True)], at + 1
        unanswered = _VALUED.issuperset(map(_label, row))
        line = ""
        for cell, following in zip(row, [*row[1:], ""], strict=True):
            paired = _label(cell) in _KNOWN and following and _label(following) not in _KNOWN
            line += f"{_label(cell)}:" if paired else f"{cell}|"
        yield re.sub(" ?: ?", ":", line.rstrip("|"))


def _has_label(cells: list[str]) -> bool:
    return any(_label(cell.partition(":")[0]) in _KNOWN for cell in cells)
