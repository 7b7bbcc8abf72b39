"""Text as bytes in which line breaks, quotes and brackets are ASCII, so that rows are found without decoding."""

import codecs
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, NamedTuple

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files.sources import Source
from skilltide_core.postings.files.table import END, Span, fewer
from skilltide_core.postings.limits import MAX_ROW, MEGABYTE

HEAD = 256 * 1024
TOO_LONG = f"longer than {MAX_ROW // MEGABYTE} MB"
_CANDIDATES = ["utf_8", "gb18030", "cp950", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_VOTES = 9


class Record(NamedTuple):
    """The bytes of one row, with what is wrong with them, if anything; or those of several sound rows."""

    start: int
    data: bytes
    fault: str | None = None
    rows: int = 1


class Window:
    """A view of a stream, which is read from `at` onwards. The stream ends with a line break."""

    def __init__(self, blocks: Iterator[bytes], start: int, newline: bytes) -> None:
        self._blocks, self._base, self._ended = blocks, start, False
        self.newline, self.data, self.at = newline, b"", 0

    @property
    def offset(self) -> int:
        return self._base + self.at

    def fill(self, least: int = MAX_ROW) -> bool:
        """Has at least this many bytes in view, or all that is left. False at the end of the stream."""
        if not self._ended and len(self.data) - self.at < least:
            blocks = [self.data[self.at :]]
            size = len(blocks[0])
            while size < 2 * least and not self._ended:
                block = next(self._blocks, None)
                self._ended = block is None
                if block is None:
                    block = self.newline if size and not blocks[-1].endswith(self.newline) else b""
                blocks.append(block)
                size += len(block)
            self._base, self.data, self.at = self.offset, b"".join(blocks), 0
        return self.at < len(self.data)

    def take(self, end: int, fault: str | None = None, rows: int = 1) -> Record:
        record = Record(self.offset, self.data[self.at : end], fault, rows)
        self.at = end
        return record

    def line(self) -> Record:
        """The next line. One that is too long is passed over, and only its start is returned."""
        if end := self.data.find(self.newline, self.at, self.at + MAX_ROW) + 1:
            return self.take(end)
        record = self.take(self.at + 4096, TOO_LONG)
        while self.fill() and not (end := self.data.find(self.newline, self.at) + 1):
            self.at = len(self.data)
        self.at = end or self.at
        return record


@dataclass(frozen=True)
class TextFile:
    source: Source
    encoding: str
    #: It is turned into UTF-8 as it is read, and offsets count the bytes of that.
    recoded: bool
    newline: bytes = b"\n"

    def decode(self, data: bytes, errors: str = "strict") -> str:
        return data.decode("utf-8" if self.recoded else self.encoding, errors)

    def decode_row(self, data: bytes) -> tuple[str, str | None]:
        """The text, and the reason to reject it if some of it cannot be decoded."""
        try:
            return self.decode(data), None
        except UnicodeDecodeError:
            return self.decode(data, "replace"), self.undecodable

    def in_utf8(self, data: bytes) -> bytes:
        return data if self.recoded or self.encoding == "utf-8" else self.decode(data).encode()

    @property
    def undecodable(self) -> str:
        return undecodable(self.encoding)

    def head(self) -> bytes:
        with self.source.open() as stream:
            return next(self._blocks(stream, 0), b"")

    @contextmanager
    def window(self, start: int) -> Iterator[Window]:
        with self.source.open() as stream:
            yield Window(self._blocks(stream, start), start, self.newline)

    def spans(self, records: Iterable[Record], row: int, size: int) -> list[Span]:
        cuts: list[tuple[int, int]] = []
        due = 0
        for record in records:
            if record.start >= due:
                cuts.append((record.start, row))
                due = record.start + size
            row += record.rows
        stops = [*(start for start, _ in cuts[1:]), END]
        spans = [Span(start, stop, row) for (start, row), stop in zip(cuts, stops, strict=False)]
        return fewer(spans) if self.recoded or self.source.packing else spans

    def _blocks(self, stream: IO[bytes], start: int) -> Iterator[bytes]:
        text = io.TextIOWrapper(stream, self.encoding, _MARK, newline="") if self.recoded else None
        offset = 0 if text else stream.seek(start)
        try:
            while block := text.read(MEGABYTE).encode(errors="surrogateescape") if text else stream.read(MEGABYTE):
                offset += len(block)
                self.source.check_size(offset)
                if offset > start:
                    yield block[max(0, len(block) - (offset - start)) :]
        except UnicodeError as error:
            raise SkilltideError(f"{self.source.name} is {self.undecodable}.") from error


#: Recodes what cannot be decoded as a byte that is no UTF-8, so that only its own row is rejected.
_MARK = "skilltide.mark"
codecs.register_error(_MARK, lambda error: ("\udcff", getattr(error, "end", 0)))


def undecodable(encoding: str) -> str:
    return f"not valid {encoding} (name another encoding with --encoding)"


def open_text(source: Source, encoding: str | None) -> TextFile:
    with source.open() as stream:
        head = stream.read(HEAD)
    encoding = encoding or detect_encoding(source, head)
    text = TextFile(source, encoding, recoded='\n",'.encode(encoding) != b'\n",')
    head = text.head()[:HEAD]
    if not text.decode(head, "replace").strip("\ufeff \t\r\n"):
        raise SkilltideError(f"{source.name} is empty.")
    # Old Macs end rows with a carriage return, and keep the line feed for breaks inside cells.
    first_break = head.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").partition(b"\n")[0]
    return TextFile(source, encoding, text.recoded, b"\r" if b"\r" in first_break[:-1] else b"\n")


def detect_encoding(source: Source, head: bytes) -> str:
    if head.isascii() and b"\0" not in head[:100]:
        return "utf-8"
    from charset_normalizer import from_bytes

    whole = head if len(head) < HEAD or b"\0" in head[:100] else head[: max(map(head.rfind, (b"\n", b"\r", b","))) + 1]
    lines = [line for line in head.splitlines() if not line.isascii()]
    # A damaged row makes the whole undecodable; then single lines decide.
    for samples in ([whole], lines[:: len(lines) // _VOTES + 1]):
        found = (from_bytes(sample, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best() for sample in samples)
        if votes := Counter(match.encoding for match in found if match):
            return codecs.lookup(votes.most_common(1)[0][0]).name
    raise SkilltideError(
        f"{source.name} is not text in UTF-8, GBK, Big5 or UTF-16, nor another format that can be read.",
        "If it is text, name its encoding with --encoding.",
    )
