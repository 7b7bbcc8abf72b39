"""CSV and TSV. A broken row costs only itself: reading goes on at the next line that begins a whole row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import Layout, Overrides, header_score, layout_of
from skilltide_core.postings.files.table import END, HEADER_ROWS, Span, find_header
from skilltide_core.postings.files.text_files import Record, TextFile, Window
from skilltide_core.postings.limits import MAX_ROW
from skilltide_core.postings.rows import Reject, Row, excerpt, is_filler

_DELIMITERS = ",\t;|\x01"
#: Stands in for the delimiter of a table with one column.
_NONE = "\x1f"
_UNCLOSED = "a quote is not closed"


class _Grammar:
    """Expressions for rows of `least` to `width` cells. All are possessive and bounded, so none backtracks far."""

    def __init__(self, delimiter: str, newline: bytes, least: int, width: int) -> None:
        self.delimiter, self.least, self.width = delimiter, least, width
        d, n = self._d, self._n = re.escape(delimiter), re.escape(newline.decode())
        self._line_end = r"\r*+\n" if newline == b"\n" else n
        ends = rf" *+(?:{d}|{self._line_end})"
        plain = rf'(?! *+")[^{d}{n}]*+'
        quoted = rf' *+"[^"]*+(?:""[^"]*+)*+"(?={ends}) *+'
        # Quotes inside were not doubled. One that follows a delimiter or a line break belongs to another cell.
        sloppy = rf' *+"[^"]*+(?:(?<![{d}{n}])"(?!{ends})[^"]*+){{0,64}}+(?<![{d}])"(?={ends}) *+'
        begins_with_quotation = rf' *+"[^"{d}{n}]*+"[^{d}{n}]*+'
        self._strict = f"(?>{plain}|{quoted})"
        self._lenient = f"(?>{plain}|{quoted}|{sloppy}|{begins_with_quotation})"

    @cached_property
    def whole(self) -> re.Pattern[bytes]:
        return self._row(self._strict, self.least, self.width)

    @cached_property
    def repaired(self) -> re.Pattern[bytes]:
        return self._row(self._lenient, self.least, self.width)

    @cached_property
    def any_width(self) -> re.Pattern[bytes]:
        return self._row(self._lenient, 1, 2 * self.width + 16)

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        return re.compile(rf"({self._lenient}|[^{self._d}{self._n}]*+)(?:{self._d}|{self._line_end}|\Z)")

    def _row(self, cell: str, least: int, most: int) -> re.Pattern[bytes]:
        return re.compile(
            rf"{cell}(?:{self._d}{cell}){{{least - 1},{most - 1}}}+[{self._d} ]*+{self._line_end}".encode()
        )

    def cells(self, text: str) -> list[str]:
        if '"' not in text:
            return text.rstrip("\r\n").split(self.delimiter)
        return [_unquoted(cell) if '"' in cell else cell.rstrip("\r") for cell in self._cell.findall(text)[:-1]]


def _unquoted(cell: str) -> str:
    if cell[0] == '"' == cell[-1] and len(cell) > 1:
        return cell[1:-1].replace('""', '"')
    bare = cell.strip(" \r")
    if bare.startswith('="') and bare.endswith('"'):  # How a program tells Excel to keep leading zeros.
        return bare[2:-1]
    return bare[1:-1].replace('""', '"') if len(bare) > 1 and bare[0] == bare[-1] == '"' else cell.rstrip("\r")


_grammar = lru_cache(maxsize=64)(_Grammar)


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
    def _rules(self) -> _Grammar:
        """Rows may leave out the last columns if those have no names."""
        named = max((position for position, name in enumerate(self.header, 1) if name.strip()), default=1)
        return _grammar(self.delimiter, self.text.newline, named, len(self.header))

    def spans(self, size: int) -> list[Span]:
        return self.text.spans(self._records(self.body), self.body.row, size)

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        span = span or self.body
        layout, grammar, width = self.layout, self._rules, len(self.header)
        for number, (_, data, fault) in enumerate(self._records(span), span.row):
            try:
                cells = grammar.cells(self.text.decode(data).removeprefix("\ufeff"))
            except UnicodeDecodeError:
                cells, fault = grammar.cells(self.text.decode(data, "replace")), fault or self.text.undecodable
            if len(cells) != width and len(cells) >= grammar.least and not "".join(cells[width:]).strip():
                cells = (cells + [""] * width)[:width]
            if not fault and is_filler(layout, cells):
                continue
            if fault or len(cells) != width:
                reason = fault or f"{len(cells)} {'cell' if len(cells) == 1 else 'cells'} where the header has {width}"
                yield Reject(number, reason, excerpt(layout, cells))
            else:
                yield Row(number, layout, cells)

    def _records(self, span: Span) -> Iterator[Record]:
        grammar = self._rules
        with self.text.window(span.start) as window:
            while window.offset < span.stop and window.fill():
                found = grammar.whole.match(window.data, window.at, window.at + MAX_ROW)
                if not found:
                    yield _broken(window, grammar)
                elif first := _first_of_several_rows(window, found.end(), grammar):
                    yield window.take(first, _UNCLOSED)
                else:
                    yield window.take(found.end())


def _first_of_several_rows(window: Window, end: int, grammar: _Grammar) -> int:
    """Two stray quotes look like the ends of one cell, but every line is a whole row. Then where the first ends."""
    second = window.data.find(window.newline, window.at, end) + 1
    delimiter, full = grammar.delimiter.encode(), grammar.width - 1
    if second == end or full < 2 or window.data.count(delimiter, window.at, second) != full:
        return 0
    lines = window.data[second:end].split(window.newline)[:-1]
    return second if len(lines) > 1 and all(line.count(delimiter) == full for line in lines) else 0


def _broken(window: Window, grammar: _Grammar) -> Record:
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
        delimiters = window.data.count(grammar.delimiter.encode(), window.at, end)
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
    grammar = _grammar(delimiter, text.newline, 1, 10_000)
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
