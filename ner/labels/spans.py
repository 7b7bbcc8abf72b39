"""A labelled text, and what makes its spans valid."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

Span = tuple[int, int, str]


class Labelled(NamedTuple):
    text: str
    spans: list[Span]


class LabelError(ValueError):
    """A fault, with the line or task that has it."""

    def __init__(self, place: str, cause: object) -> None:
        super().__init__(f"{place}: {cause}")


def checked(text: str, spans: Iterable[Span]) -> Labelled:
    """Sorts the spans, drops repeats, and trims the spaces that a drag of the mouse takes in."""
    kept = set()
    for start, end, kind in spans:
        if not (0 <= start < end <= len(text) and kind.strip()):
            raise ValueError(
                f"{[start, end, kind]} is not a [start, end, type] within the text's {len(text)} characters"
            )
        covered = text[start:end]
        if covered.strip():
            kept.add(
                (
                    end - len(covered.lstrip()),
                    start + len(covered.rstrip()),
                    unicodedata.normalize("NFKC", kind).strip(),
                )
            )
    ordered = sorted(kept)
    for first, second in pairwise(ordered):
        if first[1] > second[0]:
            one, other = (f"{list(span)} ({text[span[0] : span[1]][:40]})" for span in (first, second))
            raise ValueError(f"the spans {one} and {other} overlap")
    return Labelled(text, ordered)
