"""Stata's `.dta`."""

import codecs
import struct
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from skilltide_core.postings.columns import Overrides, field_of, has_column, layout_of
from skilltide_core.postings.files.sources import Source
from skilltide_core.postings.files.table import Span, check_width
from skilltide_core.postings.files.text_files import HEAD, detect_encoding, undecodable
from skilltide_core.postings.rows import Reject, Row, excerpt, is_filler

_CHUNK_ROWS = 2000
#: Stata 14 and later write UTF-8. Earlier ones write the system's encoding, which pandas takes for Latin-1.
_UNICODE = (b"118", b"119", b"120", b"121")


@dataclass(frozen=True)
class StataTable:
    source: Source
    encoding: str | None
    overrides: Overrides

    @property
    def name(self) -> str:
        return self.source.name

    def spans(self, size: int) -> list[None]:
        return [None]

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        with self.source.open() as stream:
            unicode = stream.read(31)[28:] in _UNICODE
        number, layout, encoding = 0, None, self.encoding or ("utf-8" if unicode else None)
        for labels, chunk, undecoded in self._chunks(undecoded=not unicode):
            if not encoding:
                texts = [*labels, *labels.values(), *(cell for cells in chunk for cell in cells)]
                sample = "\n".join(filter(_is_undecoded, texts)).encode("latin-1")[:HEAD]
                encoding = detect_encoding(self.source, sample) if sample else None
            if layout is None:
                check_width(self.name, len(labels))
                named = (_decoded(both, encoding) for both in labels.items())
                layout = layout_of(tuple(self._header(*both) for both in named), self.overrides)
            for found in chunk:
                number += 1
                cells = _decoded(found, encoding) if undecoded else found
                if undecoded and any(type(cell) is str and "\ufffd" in cell for cell in cells):
                    yield Reject(number, undecodable(encoding or "utf-8"), excerpt(layout, cells))
                elif not is_filler(layout, cells):
                    yield Row(number, layout, cells)

    def _header(self, name: str, label: str) -> str:
        """A variable called `var3` is known by its label."""
        mapped = any(has_column([name], column) for _, column in self.overrides)
        return name if mapped or not label or (field_of(name) != "other" and field_of(label) == "other") else label

    def _chunks(self, *, undecoded: bool) -> Iterator[tuple[dict[str, str], list[list[Any]], bool]]:
        """The variables' labels, some rows, and whether pandas has taken any text for Latin-1."""
        from pandas.io.stata import StataReader

        try:
            with (
                self.source.open_seekable() as stream,
                StataReader(stream, order_categoricals=False, chunksize=_CHUNK_ROWS) as reader,
            ):
                while True:
                    with warnings.catch_warnings(record=True, action="always") as caught:
                        labels, frame = reader.variable_labels(), next(reader, None)
                    if frame is None:
                        return
                    undecoded = undecoded or any(warning.category is UnicodeWarning for warning in caught or ())
                    yield labels, frame.astype(object).where(frame.notna(), None).to_numpy().tolist(), undecoded
        except (ValueError, KeyError, IndexError, struct.error) as error:
            raise self.source.damaged(error) from error


def _is_undecoded(cell: Any) -> bool:
    return type(cell) is str and not cell.isascii() and max(cell) <= "\xff"


def _decoded(cells: Iterable[Any], encoding: str | None) -> list[Any]:
    """Stata cuts a long text at a byte, so half a character may be left at its end."""
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")
    return [decoder("replace").decode(cell.encode("latin-1")) if _is_undecoded(cell) else cell for cell in cells]
