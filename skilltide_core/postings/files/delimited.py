"""CSV and TSV. A broken row costs only itself: reading goes on at the next line that begins a whole row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import Overrides, header_score, layout_of
from skilltide_core.postings.files.table import END, HEADER_ROWS, Span, find_header
from skilltide_core.postings.files.text_files import Record, TextFile, Window
from skilltide_core.postings.limits import MAX_ROW
from skilltide_core.postings.rows import Reject, Row, excerpt, is_filler

_DELIMITERS = ",\t;|\x01"
#: Stands in for the delimiter of a table with one column.
_NONE = "\x1f"
_UNCLOSED = "a quote is not closed"


class _Grammar:
    """Expressions for the rows of one table. All are possessive, so none takes more than linear time."""

    def __init__(self, delimiter: str, newline: str, width: int) -> None:
        d, n = re.escape(delimiter), re.escape(newline)
        self.delimiter, self.width = delimiter, width
        ends = rf" *+(?:{d}|\r*{n})"
        plain = rf'(?! *+")[^{d}{n}]*+'
        quoted = rf' *+"[^"]*+(?:""[^"]*+)*+"(?={ends}) *+'
        # Quotes inside were not doubled. One that follows a delimiter or a line break belongs to another cell.
        sloppy = rf' *+"(?:[^"]++|""(?!{ends})|(?<![{d}{n}])"(?!{ends}))*+(?<![{d}])"(?={ends}) *+'
        begins_with_quotation = rf' *+"[^"{d}{n}]*+"[^{d}{n}]*+'
        strict = f"(?>{plain}|{quoted})"
        lenient = f"(?>{plain}|{quoted}|{sloppy}|{begins_with_quotation})"
        one_line = f"(?>{plain}|{quoted}|{begins_with_quotation})"
        end = rf"[{d} ]*+\r*{n}"
        self.whole, self.quoting, self.repaired = (
            re.compile(f"{cell}(?:{d}{cell}){{{width - 1}}}{end}".encode()) for cell in (strict, one_line, lenient)
        )
        self.any_width = re.compile(f"{lenient}(?:{d}{lenient}){{0,{2 * width + 16}}}+{end}".encode())
        self._cells = {
            fault: re.compile(rf"({cell}|[^{d}{n}]*+)(?:{d}|\r*{n})")
            for fault, cell in ((None, one_line), ("", lenient))
        }

    def cells(self, text: str, fault: str | None) -> list[str]:
        if '"' not in text:
            return text.rstrip("\r\n").split(self.delimiter)
        cells = self._cells[fault and ""].findall(text)
        return [_unquoted(cell) if '"' in cell else cell.rstrip("\r") for cell in cells]


def _unquoted(cell: str) -> str:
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

    def spans(self, size: int) -> list[Span]:
        return self.text.spans(self._records(self.body), self.body.row, size)

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        span = span or self.body
        layout, width = layout_of(self.header, self.overrides), len(self.header)
        grammar = _grammar(self.delimiter, self.text.newline.decode(), width)
        for number, (_, data, fault) in enumerate(self._records(span), span.row):
            try:
                cells = grammar.cells(self.text.decode(data), fault)
            except UnicodeDecodeError:
                cells, fault = grammar.cells(self.text.decode(data, "replace"), fault), fault or self.text.undecodable
            if len(cells) > width and not "".join(cells[width:]).strip():
                del cells[width:]
            if not fault and is_filler(layout, cells):
                continue
            if fault or len(cells) != width:
                reason = fault or f"{len(cells)} cells where the header has {width}"
                # Where a quote is open, no cell is sure to be in its own column.
                yield Reject(number, reason, excerpt(layout, cells[: width - 1] if fault == _UNCLOSED else cells))
            else:
                yield Row(number, layout, cells)

    def _records(self, span: Span) -> Iterator[Record]:
        grammar = _grammar(self.delimiter, self.text.newline.decode(), len(self.header))
        with self.text.window(span.start) as window:
            while window.offset < span.stop and window.fill():
                found = grammar.whole.match(window.data, window.at, window.at + MAX_ROW)
                if found and not _is_several_rows(window, found.end(), grammar):
                    yield window.take(found.end())
                else:
                    yield _broken(window, grammar)


def _is_several_rows(window: Window, end: int, grammar: _Grammar) -> bool:
    """Whether two stray quotes only look like the ends of a cell, for every line between them is a whole row."""
    second = window.data.find(window.newline, window.at, end) + 1
    if second == end or grammar.width < 3:
        return False
    delimiter = grammar.delimiter.encode()
    if window.data.count(delimiter, window.at, second) != grammar.width - 1:
        return False
    lines = window.data[second:end].split(window.newline)[:-1]
    return (
        len(lines) > 1
        and all(line.count(delimiter) == grammar.width - 1 for line in lines[:-1])
        and (lines[-1].count(delimiter) == grammar.width - 1)
    )


def _broken(window: Window, grammar: _Grammar) -> Record:
    """A row that breaks the rules. A fault of "" means that its stray quotes can be read past."""
    data, limit = window.data, window.at + MAX_ROW
    second = data.find(window.newline, window.at, limit) + 1
    if not second:
        return window.line()
    if grammar.quoting.match(data, window.at, second):
        return window.take(second)
    for pattern in (grammar.repaired, grammar.any_width):
        if found := pattern.match(data, window.at, limit):
            line = second
            while line < found.end() and not (grammar.width > 1 and grammar.whole.match(data, line, limit)):
                line = data.find(window.newline, line) + 1
            if line >= found.end():
                return window.take(found.end(), "")
    if b'"' not in data[window.at : second]:
        return window.take(second)
    record = window.take(second, _UNCLOSED)
    # The further lines of the open cell are part of the same row.
    while window.fill() and (end := window.data.find(window.newline, window.at, window.at + MAX_ROW) + 1):
        delimiters = window.data.count(grammar.delimiter.encode(), window.at, end)
        if 2 * delimiters >= grammar.width - 1 or grammar.whole.match(window.data, window.at, window.at + MAX_ROW):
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
    body = tried[delimiter][position][1]
    return DelimitedTable(text, delimiter if len(header) > 1 else _NONE, header or ("",), body, overrides)


def _first_rows(text: TextFile, head: bytes, delimiter: str) -> list[tuple[list[str], Span]]:
    """Each of the first rows that is not empty, with the span of all that follows it."""
    grammar = _grammar(delimiter, text.newline.decode(), 4096)
    mark = "\ufeff".encode("utf-8" if text.recoded else text.encoding, "ignore")
    head += text.newline
    rows: list[tuple[list[str], Span]] = []
    at, number = len(mark) if head.startswith(mark) else 0, 1
    while at < len(head) and len(rows) < HEADER_ROWS and number < 20 * HEADER_ROWS:
        found = grammar.any_width.match(head, at)
        end = found.end() if found else head.find(text.newline, at) + 1
        cells = grammar.cells(text.decode(head[at:end], "replace"), "")
        at, number = end, number + 1
        if "".join(cells).strip():
            rows.append((cells, Span(min(at, len(head) - 1), END, number)))
    return rows
