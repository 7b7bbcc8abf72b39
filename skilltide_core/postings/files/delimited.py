"""CSV and TSV. A broken row costs only itself: reading goes on at the next line that begins a whole row."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import Layout, Overrides, header_score, layout_of
from skilltide_core.postings.files.csv_grammar import Grammar, grammar_of
from skilltide_core.postings.files.table import END, HEADER_ROWS, Span, find_header
from skilltide_core.postings.files.text_files import Record, TextFile, Window
from skilltide_core.postings.limits import MAX_ROW, MEGABYTE
from skilltide_core.postings.rows import Reject, Row, excerpt, is_filler

_DELIMITERS = ",\t;|\x01"
#: Stands in for the delimiter of a table with one column.
_NONE = "\x1f"
_UNCLOSED = "a quote is not closed"
#: Regular rows are taken in runs of about this size. Arrow splits the cells of a run that has enough rows to repay it.
_RUN_BYTES, _ENOUGH_ROWS = MEGABYTE // 2, 50


@dataclass(frozen=True)
class DelimitedTable:
    text: TextFile
    delimiter: str
    header: tuple[str, ...]
    body: Span
    overrides: Overrides

    @property
    def name(self) -> str:
        return self.text.source.name

    @property
    def layout(self) -> Layout:
        return layout_of(self.header, self.overrides)

    @property
    def _rules(self) -> Grammar:
        """Rows may leave out the last columns if those have no names."""
        named = max((position for position, name in enumerate(self.header, 1) if name.strip()), default=1)
        return grammar_of(self.delimiter, self.text.newline, named, len(self.header))

    def spans(self, size: int) -> list[Span]:
        return self.text.spans(self._records(self.body, min(size, _RUN_BYTES)), self.body.row, size)

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        span = span or self.body
        layout, grammar, width = self.layout, self._rules, len(self.header)
        found = (row for record in self._records(span, _RUN_BYTES) for row in self._cells(record, grammar))
        for number, (cells, fault) in enumerate(found, span.row):
            if len(cells) != width and len(cells) >= grammar.least and not "".join(cells[width:]).strip():
                cells = [*cells, *[""] * width][:width]
            if not fault and is_filler(layout, cells):
                continue
            if fault or len(cells) != width:
                reason = fault or f"{len(cells)} {'cell' if len(cells) == 1 else 'cells'} where the header has {width}"
                yield Reject(number, reason, excerpt(layout, cells))
            else:
                yield Row(number, layout, cells)

    def _cells(self, record: Record, grammar: Grammar) -> Iterable[tuple[Sequence[str], str | None]]:
        """The cells of each row in the record, with what is wrong with the row, if anything."""
        if record.rows >= _ENOUGH_ROWS:
            with suppress(ValueError):  # Some row cannot be decoded, and only that one is to be rejected.
                return zip(grammar.regular_cells(self.text.in_utf8(record.data)), repeat(None))
        rows = grammar.regular.findall(record.data) if record.rows > 1 else [record.data]
        return [
            (grammar.cells(text if fault else text.removeprefix("\ufeff")), record.fault or fault)
            for text, fault in map(self.text.decode_row, rows)
        ]

    def _records(self, span: Span, run_bytes: int) -> Iterator[Record]:
        grammar = self._rules
        with self.text.window(span.start) as window:
            while window.offset < span.stop and window.fill(2 * _RUN_BYTES):
                run = _regular_rows(window, grammar, min(run_bytes, span.stop - window.offset))
                yield run or _one_row(window, grammar)


def _regular_rows(window: Window, grammar: Grammar, size: int) -> Record | None:
    """The regular rows that come next, as far as they begin within `size` bytes."""
    data, at, rows = window.data, window.at, 0
    match, stop, limit = grammar.regular.match, at + size, at + MAX_ROW
    while at < stop and (found := match(data, at, limit)):
        if _first_of_several_rows(data, at, end := found.end(), grammar):
            break
        at, rows = end, rows + 1
    return window.take(at, rows=rows) if rows else None


def _one_row(window: Window, grammar: Grammar) -> Record:
    window.fill()
    if not (found := grammar.whole.match(window.data, window.at, window.at + MAX_ROW)):
        return _broken(window, grammar)
    first = _first_of_several_rows(window.data, window.at, found.end(), grammar)
    return window.take(first, _UNCLOSED) if first else window.take(found.end())


def _first_of_several_rows(data: bytes, start: int, end: int, grammar: Grammar) -> int:
    """Two stray quotes look like the ends of one cell, but every line is a whole row. Then where the first ends."""
    second, full = data.find(grammar.newline, start, end) + 1, grammar.width - 1
    if second == end or full < 2 or data.count(grammar.delimiter, start, second) != full:
        return 0
    lines = data[second:end].split(grammar.newline)[:-1]
    return second if len(lines) > 1 and all(line.count(grammar.delimiter) == full for line in lines) else 0


def _broken(window: Window, grammar: Grammar) -> Record:
    """A row that breaks the rules: it has too few or too many cells, or quotes out of place."""
    data, limit = window.data, window.at + MAX_ROW
    second = data.find(window.newline, window.at, limit) + 1
    if not second:
        return window.line()
    if b'"' not in data[window.at : second] or grammar.repaired.match(data, window.at, second):
        return window.take(second)
    for pattern in (grammar.repaired, grammar.any_width):
        if found := pattern.match(data, window.at, limit):
            line = second
            while line < found.end() and not (grammar.least > 1 and grammar.whole.match(data, line, limit)):
                line = data.find(window.newline, line) + 1
            if line >= found.end():
                return window.take(found.end())
    if grammar.any_width.match(data, window.at, second):
        return window.take(second)
    record = window.take(second, _UNCLOSED)
    # The further lines of the open cell are part of the same row.
    while window.fill() and (end := window.data.find(window.newline, window.at, window.at + MAX_ROW) + 1):
        delimiters = window.data.count(grammar.delimiter, window.at, end)
        if 2 * delimiters >= grammar.least - 1 or grammar.whole.match(window.data, window.at, window.at + MAX_ROW):
            break
        window.at = end
    return record


def open_delimited(text: TextFile, overrides: Overrides) -> DelimitedTable:
    """The table under the row, and with the delimiter, that give the most names of fields."""
    head = text.head()
    tried = {delimiter: _first_rows(text, head, delimiter) for delimiter in _DELIMITERS if delimiter.encode() in head}
    tried = {delimiter: rows for delimiter, rows in tried.items() if rows} or {_NONE: _first_rows(text, head, _NONE)}
    if not any(tried.values()):
        raise SkilltideError(f"{text.source.name} has no header row.", "Its first lines should name the columns.")
    delimiter = max(tried, key=lambda delimiter: max(header_score(cells, overrides) for cells, _ in tried[delimiter]))
    position, header = find_header(text.source.name, [cells for cells, _ in tried[delimiter]], overrides)
    if "\ufffd" in "".join(header) and not layout_of(header, overrides).texts:
        raise SkilltideError(f"The header of {text.source.name} is {text.undecodable}.")
    body = tried[delimiter][position][1]
    return DelimitedTable(text, delimiter if len(header) > 1 else _NONE, header, body, overrides)


def _first_rows(text: TextFile, head: bytes, delimiter: str) -> list[tuple[list[str], Span]]:
    """Each of the first rows that is not empty, with the span of all that follows it."""
    grammar = grammar_of(delimiter, text.newline, 1, 10_000)
    mark = "\ufeff".encode("utf-8" if text.recoded else text.encoding, "ignore")
    head += text.newline
    rows: list[tuple[list[str], Span]] = []
    at, number = len(mark) if head.startswith(mark) else 0, 1
    while at < len(head) and len(rows) < HEADER_ROWS and number < 20 * HEADER_ROWS:
        found = grammar.any_width.match(head, at)
        end = found.end() if found else head.find(text.newline, at) + 1
        cells = grammar.cells(text.decode(head[at:end], "replace"))
        at, number = end, number + 1
        if "".join(cells).strip():
            rows.append((cells, Span(min(at, len(head) - 1), END, number)))
    return rows
