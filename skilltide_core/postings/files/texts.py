"""Descriptions exactly as a file gives them, for commands that answer row by row."""

import logging
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

from skilltide_core.postings.files.formats import posting_tables
from skilltide_core.postings.files.inputs import source_at
from skilltide_core.postings.limits import MAX_CELL
from skilltide_core.postings.record import ReadOptions
from skilltide_core.postings.rows import Reject, Row, as_text, batches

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
            entries = (
                _entry(table.name, row, number, "id" in options.columns)
                for row, number in zip(rows, numbers, strict=False)
            )
            ids, titles, descriptions = zip(*entries, strict=True)
            yield list(ids), list(titles), list(descriptions)


def _entry(file: str, row: Row | Reject, number: int, id_mapped: bool) -> tuple[Any, str, str]:
    if isinstance(row, Reject):
        log.warning("%s, row %d, is taken as empty: %s.", file, row.number, row.reason)
        return str(number), "", ""
    fields, cells = row.layout.fields, row.cells
    parts = [_first(row, "description")]
    for field in ("duties", "skills", "requirements"):
        for index in fields.get(field, ()):
            part = as_text(cells[index], "\n")
            if not any(part in earlier for earlier in parts):
                parts.append(part)
    text = "\n".join(filter(None, parts))
    if len(text) > MAX_CELL:
        log.warning("%s, row %d, is taken as empty: it has more than %s characters.", file, row.number, f"{MAX_CELL:,}")
        text = ""
    columns = sorted(fields.get("id", ()), key=lambda index: not id_mapped and row.layout.names[index].lower() != "id")
    given = next((cells[index] for index in columns if cells[index] not in (None, "")), str(number))
    return given if type(given) in (str, int) else as_text(given), _first(row, "title"), text


def _first(row: Row, field: str) -> str:
    return next(filter(None, (as_text(row.cells[index], "\n") for index in row.layout.fields.get(field, ()))), "")
