"""The tables in a file that hold postings. The format is told from the file's bytes, never from its name."""

import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import Layout, has_column, listed, no_description
from skilltide_core.postings.files.delimited import DelimitedTable, open_delimited
from skilltide_core.postings.files.json_files import JsonTable, is_json, open_json
from skilltide_core.postings.files.sources import Source, unpacked
from skilltide_core.postings.files.table import Table
from skilltide_core.postings.files.text_files import open_text
from skilltide_core.postings.record import ReadOptions
from skilltide_core.postings.rows import Reject, Row, as_text, batches, is_link, is_summary

log = logging.getLogger("skilltide")

_SAMPLE_CHARACTERS = 16_000_000
_MARKUP = re.compile(r"[\s\ufeff]*+<(?:\?xml|!doctype|html|table|meta|head)", re.IGNORECASE)


class Found(NamedTuple):
    table: Table
    #: Its first rows, and then the others, which have not been read yet.
    sample: list[Row | Reject]
    rest: Iterator[Row | Reject]

    def layouts(self) -> list[Layout]:
        if isinstance(self.table, DelimitedTable):
            return [self.table.layout]
        return list(dict.fromkeys(row.layout for row in self.sample if isinstance(row, Row)))

    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for layout in self.layouts() for name in layout.names))


def posting_tables(
    source: Source, options: ReadOptions, *, strict_map: bool = True, titles_suffice: bool = False
) -> Iterator[Found]:
    """Sheets and members without a description are passed over. If that leaves none, the file is refused."""
    others: list[tuple[str, list[str]]] = []
    columns: list[str] = []
    fault, any_found = None, False
    for table in _tables(source, options):
        rows = table.rows()
        found = Found(table, next(batches(rows, _SAMPLE_CHARACTERS), []), rows)
        if _has_description(found) or (titles_suffice and any("title" in one.fields for one in found.layouts())):
            columns, any_found = columns + found.columns(), True
            yield found
        elif found.sample:
            others.append((table.name, found.columns()))
            fault = fault or next((row for row in found.sample if isinstance(row, Reject)), None)
    if not any_found:
        if not others:
            raise SkilltideError(f"{source.name} has no rows of data.")
        if fault and not any(names for _, names in others):
            raise SkilltideError(f"{source.name} has no row that can be read. Row {fault.number}: {fault.reason}.")
        raise no_description(source.name, chain.from_iterable(names for _, names in others))
    for name, names in others:
        log.warning("Skipping %s, which has no column with a job description. Columns found: %s", name, listed(names))
    for field, column in options.columns.items():
        if column and not has_column(columns, column):
            cause = f"{source.name} has no column {column}, which --map names for {field}."
            if strict_map:
                raise SkilltideError(cause, f"Columns found: {listed(columns)}")
            log.warning("%s", cause)


def _has_description(found: Found) -> bool:
    layouts = [layout for layout in found.layouts() if layout.texts]
    if not layouts or not found.sample:
        # Documents differ, and a crawl may have saved thousands of listings before its first job page.
        later = found.table.rows() if isinstance(found.table, JsonTable) else ()
        return any(isinstance(row, Row) and row.layout.texts and not row.layout.doubtful for row in later)
    rows = (row for row in found.sample if isinstance(row, Row))
    texts = [text for row in rows for index in row.layout.texts if (text := as_text(row.cells[index]).strip())]
    if texts and all(map(is_link, texts)):
        return False
    return not all(layout.doubtful for layout in layouts) or 2 * sum(map(is_summary, texts)) <= len(texts)


def _tables(source: Source, options: ReadOptions) -> Iterator[Table]:
    overrides = tuple(options.columns.items())
    # Each reader is imported only for its own format, to keep the start of `skilltide extract` short.
    for kind, inner in unpacked(source):
        if kind == "workbook":
            from skilltide_core.postings.files.workbooks import open_sheets

            yield from open_sheets(inner, overrides)
        elif kind == "parquet":
            from skilltide_core.postings.files.parquet import ParquetTable

            yield ParquetTable(inner, overrides)
        elif kind == "stata":
            from skilltide_core.postings.files.stata import StataTable

            yield StataTable(inner, options.encoding, overrides)
        else:
            text = open_text(inner, options.encoding)
            head = text.decode(text.head()[:65536], "replace")
            if _MARKUP.match(head):
                raise SkilltideError(
                    f"{inner.name} is a web page or XML.", "Open it in a spreadsheet and save it as xlsx."
                )
            yield open_json(text, overrides) if is_json(head) else open_delimited(text, overrides)
