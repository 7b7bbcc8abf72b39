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
from skilltide_core.postings.files.envelopes import is_posting, unwrapped
from skilltide_core.postings.files.table import END, Span
from skilltide_core.postings.files.text_files import HEAD, TOO_LONG, Record, TextFile, Window
from skilltide_core.postings.limits import MAX_NESTING, MAX_ROW
from skilltide_core.postings.rows import EXCERPT, Reject, Row

_INVALID = "not valid JSON"
_BETWEEN = "\ufeff\x1e \t\r\n,[]"
_REMARK = ("//", "#", "```")
_GAP = re.compile(rb"(?:[\s,\[\]\x1e]++|\xef\xbb\xbf|(?://|#|```)[^\r\n]*+)*+")
_START = re.compile(r"""[\s\ufeff\x1e,]*+(?:(?://|#|```).*+\s*+)*+(?:\[\s*+)*+(?:\{\s*+["'}]|\]|\Z)""")
_DOCUMENT_LINE = re.compile(r"""[,\s]*+\{ ?["'].*\}[,\s]*""")
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_OPENS_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\{[^\[\n]*+\[\s*?\n")
_OPENING = re.compile(rb'\{\s{0,100}"[^"]{0,100}"')
_NEXT_OBJECT = re.compile(rb'\}\s*+,?\s*+(?=\{\s*+")')
_INNER_LIST = re.compile(rb'"\s*+:\s*+\[\s*+(?=\{)')
#: The end of the list, and no other list of objects after it.
_LAST_LIST_END = re.compile(rb"\s*+\](?:[^\[]|\[(?!\s*+\{)){0,65536}+\Z")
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
        for number, record in enumerate(self._records(span), span.row):
            text, undecodable = self.text.decode_row(record.data)
            text, fault = text if undecodable else text.strip(_BETWEEN), record.fault or undecodable
            if not fault and text.startswith(_REMARK):
                continue
            documents = None if fault else _parse(text)
            if documents is None:
                yield Reject(number, fault or _INVALID, _before_contacts(text[:EXCERPT]))
            for document in documents or ():
                yield from unwrapped(number, document, self.overrides)

    def _records(self, span: Span) -> Iterator[Record]:
        with self.text.window(span.start) as window:
            while window.offset < span.stop and window.fill():
                if self.by_line:
                    yield window.line()
                elif self.inside and _LAST_LIST_END.match(window.data, window.at):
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
    if end and _parse(data[start:end].decode(errors="replace")):
        return window.take(end)
    # A lost quote or brace moves the end of the object, so look for the next one that begins as this one does.
    if opening := _OPENING.match(data, start):
        siblings = re.compile(rb"[,}\n][ \t]*+(?=%s)" % re.escape(opening[0]))
        if sibling := _end(siblings.search(data, start + 1, end or start + HEAD)):
            return window.take(sibling, _INVALID)
    if end:
        return window.take(end)
    record = Record(window.offset, data[start : start + 4096], _INVALID)
    window.at += 1
    while window.fill():
        if following := _end(_NEXT_OBJECT.search(window.data, window.at, window.at + MAX_ROW)):
            window.at = following
            break
        window.at = min(len(window.data), window.at + MAX_ROW - 1024)
    return record._replace(fault=TOO_LONG) if window.offset - record.start > MAX_ROW else record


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
            text = f"{body[:-1]}}}" if (body := text.removesuffix("}").rstrip()).endswith(",") else text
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


def is_json(head: str) -> bool:
    """Whether a text begins as JSON does, or has documents after a broken first line."""
    lines = head.split("\n", 4)[1:4]
    return bool(_START.match(head)) or 2 * sum(bool(_DOCUMENT_LINE.fullmatch(line)) for line in lines) > len(lines)


def open_json(text: TextFile, overrides: Overrides) -> JsonTable:
    head = text.head()[:HEAD]
    lines = [line for raw in head.split(text.newline)[:200] if (line := text.decode(raw, "replace").strip(_BETWEEN))]
    whole = sum(line.startswith("{") and line.endswith("}") for line in lines)
    in_list = _OPENS_LIST.match(head) and not lines[0].endswith("}")
    if (2 * whole >= len(lines) > 1 and not in_list) or (
        whole and head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{'")
    ):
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
        if first and any(is_posting(found, overrides) for found in _parse(first[0].decode(errors="replace")) or ()):
            return opening.end()
    return 0
