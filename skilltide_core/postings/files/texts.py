"""Descriptions exactly as a file gives them, for commands that answer row by row."""

import logging
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any

from skilltide_core.postings.columns import Layout
from skilltide_core.postings.files.formats import posting_tables
from skilltide_core.postings.files.inputs import source_at
from skilltide_core.postings.limits import MAX_CELL
from skilltide_core.postings.record import ReadOptions
from skilltide_core.postings.rows import Reject, Row, as_text, batches, joined_text

log = logging.getLogger("skilltide")


def read_texts(path: Path, options: ReadOptions) -> Iterator[tuple[list[Any], ...]]:
    """Batches of ids and descriptions, one of each for every row. A row without an id has its number, from 1."""
    return _read(path, options, ())


def read_titled_texts(path: Path, options: ReadOptions, *fields: str) -> Iterator[tuple[list[Any], ...]]:
    """Batches of ids, titles, descriptions and any further fields. A file with titles alone will do."""
    for ids, descriptions, titles, *others in _read(path, options, ("title", *fields)):
        yield ids, titles, descriptions, *others


def _read(path: Path, options: ReadOptions, fields: tuple[str, ...]) -> Iterator[tuple[list[Any], ...]]:
    numbers = count(1)
    for table, sample, rest in posting_tables(source_at(Path(path)), options, titles_suffice="title" in fields):
        for rows in batches(chain(sample, rest)):
            entries = (_entry(table.name, row, next(numbers), fields) for row in rows)
            yield tuple(map(list, zip(*entries, strict=True)))


def _entry(file: str, row: Row | Reject, number: int, fields: tuple[str, ...]) -> tuple[Any, ...]:
    if isinstance(row, Reject):
        log.warning("%s, row %d, is taken as empty: %s.", file, row.number, row.reason)
        return str(number), "", *[""] * len(fields)
    layout, cells = row.layout, row.cells
    columns = (*layout.texts, *layout.further_texts)
    text, _ = joined_text(layout, {index: part for index in columns if (part := as_text(cells[index], "\n"))})
    if len(text) > MAX_CELL:
        log.warning("%s, row %d, is taken as empty: it has over %s characters.", file, row.number, f"{MAX_CELL:,}")
        text = ""
    given = next((cells[index] for index in _id_columns(layout) if as_text(cells[index])), str(number))
    values = (next(filter(None, (as_text(cells[i]) for i in layout.fields.get(field, ()))), "") for field in fields)
    return given if type(given) in (str, int) else as_text(given), text, *values


@lru_cache(maxsize=1024)
def _id_columns(layout: Layout) -> list[int]:
    """Here a column called `id` comes before the board's own id."""
    return sorted(layout.fields.get("id", ()), key=lambda index: layout.names[index].lower() != "id")
