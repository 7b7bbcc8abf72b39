"""JSON Lines, arrays, and what lies between: feeds that were cut short, appended to, or saved reply by reply."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import orjson

from skilltide_core.postings.columns import Overrides, field_of
from skilltide_core.postings.files.table import END, Span
from skilltide_core.postings.files.text_files import HEAD, TOO_LONG, Record, TextFile, Window
from skilltide_core.postings.flatten import document_row
from skilltide_core.postings.limits import MAX_NESTING, MAX_ROW
from skilltide_core.postings.rows import EXCERPT, Reject, Row

_INVALID = "not valid JSON"
_BETWEEN = "\ufeff\x1e \t\r\n,[]"
_GAP = re.compile(rb"(?:[\s,\[\]\x1e]++|\xef\xbb\xbf)*+")
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_NEXT_OBJECT = re.compile(rb'\}\s*+,?\s*+(?=\{\s*+")')
_INNER_LIST = re.compile(rb'"\s*+:\s*+\[\s*+(?=\{)')
_LIST_END = re.compile(rb"\s*+\]")
_KEY = re.compile(r"""["']?([^"'{},:]{1,60})["']?\s*+:""")
_HALF_PAIR = re.compile("[\ud800-\udfff]")


@cache
def _object() -> re.Pattern[bytes]:
    pattern = rb"(?!)"
    for _ in range(MAX_NESTING + 1):
        pattern = rb'\{(?:[^{}"]++|%s|%s)*+\}' % (_STRING, pattern)
    return re.compile(pattern, re.DOTALL)


@dataclass(frozen=True)
class JsonTable:
    text: TextFile
    #: Each line is a document. Otherwise documents are told apart by their braces, and are numbered in order.
    by_line: bool
    overrides: Overrides
    #: Where the list of postings begins, inside an object too large to read whole.
    inside: int = 0

    @property
    def name(self) -> str:
        return self.text.source.name

    def spans(self, size: int) -> list[Span]:
        return self.text.spans(self._records(Span(self.inside, END, 1)), 1, size)

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        span = span or Span(self.inside, END, 1)
        for number, (_, data, fault) in enumerate(self._records(span), span.row):
            try:
                text = self.text.decode(data).strip(_BETWEEN)
            except UnicodeDecodeError:
                text, fault = self.text.decode(data, "replace"), fault or self.text.undecodable
            documents = None if fault else _parse(text)
            if documents is None:
                yield Reject(number, fault or _INVALID, _before_contacts(text[:EXCERPT]))
            for document in documents or ():
                yield from _unwrapped(number, document, self.overrides)

    def _records(self, span: Span) -> Iterator[Record]:
        with self.text.window(span.start) as window:
            while window.offset < span.stop and window.fill():
                if self.by_line:
                    yield window.line()
                elif self.inside and _LIST_END.match(window.data, window.at):
                    return
                elif (end := _end(_GAP.match(window.data, window.at))) > window.at:
                    window.at = end
                else:
                    yield _next_object(window)


def _end(found: re.Match[bytes] | None) -> int:
    return found.end() if found else 0


def _next_object(window: Window) -> Record:
    data, start, limit = window.data, window.at, window.at + MAX_ROW
    end = _end(_object().match(data, start, limit))
    if end and _is_json(data[start:end]):
        return window.take(end)
    # A lost quote or brace moves the end of the object, so look for the next one that begins as this one does.
    opening = re.match(rb'\{\s*+"[^"]{0,100}"', data[start : start + 400])
    sibling = data.find(opening[0], start + 1, limit) if opening else -1
    if end and not 0 < sibling < end:
        return window.take(end)
    if sibling > 0:
        return window.take(sibling, _INVALID)
    record = window.take(start + 1)._replace(data=data[start : start + 4096], fault=_INVALID)
    while window.fill() and not (following := _following(window)):
        window.at = len(window.data) if len(window.data) - window.at < MAX_ROW else window.at + MAX_ROW - 1024
    window.at = following if window.fill() and following else window.at
    return record._replace(fault=TOO_LONG) if window.offset - record.start > MAX_ROW else record


def _following(window: Window) -> int:
    """Where the next object begins, or 0 if none does within reach."""
    return _end(_NEXT_OBJECT.search(window.data, window.at, window.at + MAX_ROW))


def _is_json(data: bytes) -> bool:
    try:
        orjson.loads(data)
    except orjson.JSONDecodeError:
        return False
    return True


def _parse(text: str) -> list[Any] | None:
    """The documents on a line. Python writes `NaN` and single quotes, and a scraper may leave out every comma."""
    try:
        return [orjson.loads(text)] if text else []
    except orjson.JSONDecodeError:
        pass
    try:
        if text.startswith("{'"):
            with warnings.catch_warnings(action="ignore"):
                documents = [ast.literal_eval(text)]
        else:
            documents, at = [], 0
            while at < len(text):
                document, at = _LENIENT.raw_decode(text, at)
                documents.append(document)
                while at < len(text) and text[at] in _BETWEEN:
                    at += 1
        if not all(isinstance(document, dict) for document in documents):
            return None
        mended: list[Any] = json.loads(_HALF_PAIR.sub("\ufffd", json.dumps(documents, ensure_ascii=False)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return mended


_LENIENT = json.JSONDecoder(strict=False)


def _before_contacts(text: str) -> str:
    contact = next((key for key in _KEY.finditer(text) if field_of(key[1].strip()) == "contact"), None)
    return text[: contact.start()] if contact else text


def _unwrapped(number: int, document: Any, overrides: Overrides) -> Iterator[Row | Reject]:
    if document == {}:
        return
    inner = _postings_inside(document, overrides) if isinstance(document, dict) else None
    for posting in [document] if inner is None else inner:
        yield document_row(number, posting, overrides)


def _is_posting(document: Any, overrides: Overrides) -> bool:
    row = document_row(0, document, overrides)
    return isinstance(row, Row) and "title" in row.layout.fields and len(row.layout.fields) > 1


def _postings_inside(document: dict[str, Any], overrides: Overrides, depth: int = 0) -> list[Any] | None:
    """The postings in an API's reply or in one of pandas' layouts. None if the document is itself a posting."""
    nested = [value for value in document.values() if isinstance(value, dict | list)]
    if not nested or depth > 5:
        return None
    plain = {key: value for key, value in document.items() if not isinstance(value, dict | list)}
    if isinstance(row := document_row(0, plain, overrides), Row) and row.layout.texts and "title" in row.layout.fields:
        return None
    if not plain and (table := _from_pandas(document, overrides)) is not None:
        return table
    for value in nested:
        if isinstance(value, dict):
            if (inner := _postings_inside(value, overrides, depth + 1)) is not None:
                return inner
        elif any(_is_posting(item, overrides) for item in value[:3]) and not _has_own_text(document, overrides):
            return value
    return None


def _has_own_text(document: dict[str, Any], overrides: Overrides) -> bool:
    """A posting may list similar jobs, which are not what it is about."""
    row = document_row(0, {key: value for key, value in document.items() if not isinstance(value, list)}, overrides)
    return isinstance(row, Row) and bool(row.layout.texts) and not row.layout.doubtful


def _from_pandas(document: dict[str, Any], overrides: Overrides) -> list[Any] | None:
    columns, data = document.get("columns"), document.get("data")
    if isinstance(columns, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, columns), row, strict=False)) for row in data]
    values = list(document.values())
    if not all(isinstance(value, dict) and value for value in values):
        return None
    if all(key.isdecimal() for key in values[0]):
        return [{name: column.get(key) for name, column in document.items()} for key in values[0]]
    keyed_by_id = all(any(map(str.isdigit, key)) for key in document)
    return values if keyed_by_id and _is_posting(values[0], overrides) else None


def open_json(text: TextFile, overrides: Overrides) -> JsonTable:
    head = text.head()[:HEAD]
    lines = [line for raw in head.split(text.newline)[:200] if (line := text.decode(raw, "replace").strip(_BETWEEN))]
    whole = sum(line.startswith("{") and line.endswith("}") for line in lines)
    if 2 * whole >= len(lines) > 1 or (whole and head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{'")):
        return JsonTable(text, True, overrides)
    # In GBK and Big5, half of a character can look like a brace or a backslash.
    text = replace(text, recoded=text.encoding != "utf-8")
    return JsonTable(text, False, overrides, _inner_list(text, overrides))


def _inner_list(text: TextFile, overrides: Overrides) -> int:
    with text.window(0) as window:
        window.fill()
        data = window.data[:MAX_ROW]
    start = data.find(b"{")
    if start < 0 or b"[" in data[:start] or _object().match(data, start):
        return 0
    for _, opening in zip(range(20), _INNER_LIST.finditer(data), strict=False):
        first = _object().match(data, opening.end())
        if first and _is_json(first[0]) and _is_posting(orjson.loads(first[0]), overrides):
            return opening.end()
    return 0
