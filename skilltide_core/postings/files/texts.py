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


def read_texts(path: Path, options: ReadOptions) -> Iterator[tuple[list[Any], list[str]]]:
    """Batches of ids and descriptions, one of each for every row. A row without an id has its number, from 1."""
    for ids, _, descriptions in read_titled_texts(path, options):
        yield ids, descriptions


def read_titled_texts(path: Path, options: ReadOptions) -> Iterator[tuple[list[Any], list[str], list[str]]]:
    """As `read_texts`, with the titles between the ids and the descriptions."""
    numbers = count(1)
    for table, sample, rest in posting_tables(source_at(Path(path)), options):
        for rows in batches(chain(sample, rest)):
            entries = (_entry(table.name, row, next(numbers)) for row in rows)
            ids, titles, descriptions = zip(*entries, strict=True)
            yield list(ids), list(titles), list(descriptions)


def _entry(file: str, row: Row | Reject, number: int) -> tuple[Any, str, str]:
    if isinstance(row, Reject):
        log.warning("%s, row %d, is taken as empty: %s.", file, row.number, row.reason)
        return str(number), "", ""
    layout, cells = row.layout, row.cells
    columns = (*layout.texts, *layout.further_texts)
    text, _ = joined_text(layout, {index: part for index in columns if (part := as_text(cells[index], "\n"))})
    if len(text) > MAX_CELL:
        log.warning("%s, row %d, is taken as empty: it has over %s characters.", file, row.number, f"{MAX_CELL:,}")
        text = ""
    given = next((cells[index] for index in _id_columns(layout) if as_text(cells[index])), str(number))
    title = next(filter(None, (as_text(cells[index]) for index in layout.fields.get("title", ()))), "")
    return given if type(given) in (str, int) else as_text(given), title, text


@lru_cache(maxsize=1024)
def _id_columns(layout: Layout) -> list[int]:
    """Here a column called `id` comes before the board's own id."""
    return sorted(layout.fields.get("id", ()), key=lambda index: layout.names[index].lower() != "id")
