"""What a row of a CSV file looks like, from one that keeps every rule to one that can only just be read."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

import pyarrow as pa
import pyarrow.csv


class Grammar:
    """Expressions for rows of `least` to `width` cells. All are possessive and bounded, so none backtracks far."""

    def __init__(self, delimiter: str, newline: bytes, least: int, width: int) -> None:
        self.delimiter, self.newline, self.least, self.width = delimiter.encode(), newline, least, width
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
    def regular(self) -> re.Pattern[bytes]:
        """A row that keeps to RFC 4180, and does not begin with a byte order mark in UTF-8 or GB18030."""
        cell = rf'(?:"[^"]*+(?:""[^"]*+)*+"|[^"{self._d}\r\n]*+)'
        row = rf"(?!\xef\xbb\xbf|\x84\x31\x95\x33)(?:{cell}{self._d}){{{self.width - 1}}}+{cell}"
        return re.compile(row.encode() + (rb"\r?\n" if self.newline == b"\n" else rb"\r"))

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
            return text.rstrip("\r\n").split(self.delimiter.decode())
        return [_unquoted(cell) if '"' in cell else cell.rstrip("\r") for cell in self._cell.findall(text)[:-1]]

    def regular_cells(self, rows: bytes) -> Iterator[tuple[str, ...]]:
        """The cells of many `regular` rows in UTF-8. Raises `ValueError` for any other bytes."""
        names = list(map(str, range(self.width)))
        table = pyarrow.csv.read_csv(
            pa.BufferReader(rows),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(rows)),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter.decode(), newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        return zip(*(column.to_pylist() for column in table.columns), strict=True)


def _unquoted(cell: str) -> str:
    if cell[0] == '"' == cell[-1] and len(cell) > 1:
        return cell[1:-1].replace('""', '"')
    bare = cell.strip(" \r")
    if bare.startswith('="') and bare.endswith('"'):  # How a program tells Excel to keep leading zeros.
        return bare[2:-1]
    return bare[1:-1].replace('""', '"') if len(bare) > 1 and bare[0] == bare[-1] == '"' else cell.rstrip("\r")


grammar_of = lru_cache(maxsize=64)(Grammar)
