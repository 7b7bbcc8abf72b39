"""Stata's `.dta`."""

import struct
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from skilltide_core.postings.columns import Overrides, field_of, has_column, layout_of
from skilltide_core.postings.files.sources import Source
from skilltide_core.postings.files.table import Span, check_width
from skilltide_core.postings.files.text_files import detect_encoding
from skilltide_core.postings.rows import Reject, Row, is_filler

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
        number, layout, encoding = 0, None, None
        for unicode, labels, chunk in self._chunks():
            if layout is None:
                check_width(self.name, len(labels))
                if not unicode:
                    texts = [
                        *labels,
                        *labels.values(),
                        *(cell for cells in chunk for cell in cells if type(cell) is str),
                    ]
                    encoding = self.encoding or detect_encoding(self.source, "\n".join(texts).encode("latin-1"))
                named = (_recoded([name, label], encoding) for name, label in labels.items())
                layout = layout_of(tuple(self._header(*both) for both in named), self.overrides)
            for cells in chunk:
                number += 1
                if not is_filler(layout, cells := _recoded(cells, encoding)):
                    yield Row(number, layout, cells)

    def _header(self, name: str, label: str) -> str:
        """A variable called `var3` is known by its label."""
        mapped = any(has_column([name], column) for _, column in self.overrides)
        return name if mapped or not label or (field_of(name) != "other" and field_of(label) == "other") else label

    def _chunks(self) -> Iterator[tuple[bool, dict[str, str], list[list[Any]]]]:
        from pandas.io.stata import StataReader

        try:
            with self.source.open_seekable() as stream:
                unicode = stream.read(31)[28:] in _UNICODE
                stream.seek(0)
                with StataReader(stream, convert_categoricals=False, chunksize=_CHUNK_ROWS) as reader:
                    labels = reader.variable_labels()
                    while True:
                        with warnings.catch_warnings(action="ignore"):
                            frame = next(reader, None)
                        if frame is None:
                            return
                        yield unicode, labels, frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        except (ValueError, KeyError, IndexError, struct.error) as error:
            raise self.source.damaged(error) from error


def _recoded(cells: list[Any], encoding: str | None) -> list[Any]:
    if encoding is None:
        return cells
    return [cell.encode("latin-1").decode(encoding, "replace") if type(cell) is str else cell for cell in cells]
