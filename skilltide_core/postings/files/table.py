"""What every format offers: rows, and the places where they can be shared out between workers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import ceil
from typing import Any, NamedTuple, Protocol

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import Overrides, header_score, is_spelling, layout_of
from skilltide_core.postings.limits import MAX_COLUMNS
from skilltide_core.postings.rows import Reject, Row, as_text, is_filler

#: The header is among this many first rows.
HEADER_ROWS = 50
#: A worker has to pass over all that comes before its part of a stream, so a stream is cut into few parts.
STREAM_PARTS = 16


class Span(NamedTuple):
    """From `start` up to `stop`, in bytes or rows as the format has it, with the number of the first row."""

    start: int
    stop: int
    row: int


END = 2**62


class Table(Protocol):
    """A file, a sheet or a member of an archive. It is small and can be pickled."""

    @property
    def name(self) -> str: ...

    def spans(self, size: int) -> Sequence[Span | None]:
        """Parts of about `size` bytes, which together hold each row once."""

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        """The rows of a span, or all of them."""


def fewer(spans: Sequence[Span]) -> list[Span]:
    step = ceil(len(spans) / STREAM_PARTS) or 1
    groups = (spans[first : first + step] for first in range(0, len(spans), step))
    return [group[0]._replace(stop=group[-1].stop) for group in groups]


def find_header(name: str, rows: Sequence[Sequence[str]], overrides: Overrides) -> tuple[int, tuple[str, ...]]:
    """The position of the header's last row among the first rows of a table, and the names of the columns."""
    position = max(range(len(rows)), key=lambda position: header_score(rows[position], overrides))
    header = list(rows[position])
    if position and len(above := rows[position - 1]) == len(header):
        # In a header of two rows, a cell that is merged over both has its text in the upper one.
        header = [
            upper if not cell.strip() and is_spelling(upper) else cell
            for cell, upper in zip(header, above, strict=True)
        ]
    if position + 1 < len(rows) and len(below := rows[position + 1]) == len(header):
        under_blanks = [lower for cell, lower in zip(header, below, strict=True) if not cell.strip()]
        if any(map(is_spelling, under_blanks)) and all(len(lower) < 20 for lower in below):
            header = [lower if is_spelling(lower) else cell for cell, lower in zip(header, below, strict=True)]
            position += 1
    if len(header) > MAX_COLUMNS and not "".join(header[MAX_COLUMNS:]).strip():
        del header[MAX_COLUMNS:]  # A spreadsheet that was formatted to its right edge.
    check_width(name, len(header))
    return position, tuple(header)


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SkilltideError(f"{name} has more than {MAX_COLUMNS:,} columns.", "Save it with fewer.")


def grid_rows(name: str, grid: Iterable[Sequence[Any]], overrides: Overrides) -> Iterator[Row | Reject]:
    """The rows under the header of a sheet."""
    rows = enumerate(grid, 1)
    head = list(islice(((number, cells) for number, cells in rows if any(cells)), HEADER_ROWS))
    if head:
        position, header = find_header(name, [list(map(as_text, cells)) for _, cells in head], overrides)
        layout = layout_of(header, overrides)
        for number, cells in chain(head[position + 1 :], rows):
            if not is_filler(layout, cells):
                yield Row(number, layout, cells[: len(header)])
