"""A row as a reader finds it, before anything in it is parsed."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from skilltide_core.postings.columns import Layout, is_spelling

#: Characters of a rejected row that are worth masking; fewer are stored.
EXCERPT = 1000
BATCH_ROWS = 2000
_BATCH_CHARACTERS = 8_000_000


class Row(NamedTuple):
    number: int
    layout: Layout
    #: One for each column: text, a number, a date, a list of these, or None.
    cells: Sequence[Any]


class Reject(NamedTuple):
    number: int
    reason: str
    #: Without contact columns, but not yet masked.
    content: str


def as_text(value: Any, joint: str = ",") -> str:
    """A cell as it would stand in a CSV file."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, list):
        return joint.join(filter(None, map(as_text, value)))
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def excerpt(layout: Layout, cells: Sequence[Any]) -> str:
    """The start of a row, without the cells that hold contact details or may have slid out of such a column."""
    missing = len(layout.names) - len(cells)
    if missing and layout.contacts:
        cells = cells[: max(0, min(layout.contacts) - max(0, missing))]
    shown = (as_text(cell)[:EXCERPT] for index, cell in enumerate(cells) if index not in layout.contacts)
    return ",".join(shown)[:EXCERPT]


def is_filler(layout: Layout, cells: Sequence[Any]) -> bool:
    """Whether a table's row is empty, a rule of dashes, or a header again, in this language or another."""
    first = next((cells[index] for index in layout.texts if index < len(cells)), "")
    if isinstance(first, str) and len(first) > 60 and first[:60].strip(" -=_"):
        return False
    filled = [
        (index, text) for index, cell in enumerate(cells) if (text := as_text(cell).strip(" \t\r\n-=_\ufeff\x1a"))
    ]
    names = layout.names
    repeated = sum(index < len(names) and text.lower() == names[index].strip("_").lower() for index, text in filled)
    if repeated == len(filled):
        return True
    return (
        isinstance(first, str) and is_spelling(first) and 2 * sum(is_spelling(t) for _, t in filled) > len(filled) > 1
    )


def batches(rows: Iterable[Row | Reject]) -> Iterator[list[Row | Reject]]:
    """Lists of a few thousand rows, or fewer where they are long."""
    batch: list[Row | Reject] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += characters(row)
        if len(batch) >= BATCH_ROWS or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def characters(row: Row | Reject) -> int:
    return sum([len(cell) for cell in row.cells if type(cell) is str]) if isinstance(row, Row) else 0
