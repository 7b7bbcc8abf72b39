"""Results on standard output: a table for people, JSON Lines or CSV for programs."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice, zip_longest
from typing import Any

import typer

from skilltide.cli.options import Format
from skilltide.exporting.cells import defused, to_json

TABLE_ROWS = 1000
_WIDEST_CELL = 80
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], form: Format) -> None:
    if form is Format.json:
        for row in rows:
            sys.stdout.buffer.write(to_json(dict(zip(columns, row, strict=True))) + b"\n")
    elif form is Format.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(_csv_cell, columns))
        writer.writerows(map(_csv_cell, row) for row in rows)
    else:
        _print_table(columns, rows)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return to_json(value).decode()
    return defused(value) if isinstance(value, str) else value


def _table_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) < 100 else f"{value:.1f}"
    if isinstance(value, list):
        return ", ".join(map(_table_cell, value))
    return "" if value is None else _CONTROL.sub(" ", str(value))


def _cell_lines(value: Any) -> list[str]:
    text = _table_cell(value)
    if 2 * len(text) <= _WIDEST_CELL:
        return text.split("\n")
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), _WIDEST_CELL, overflow="fold")]


def _print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """No figure is cut short to fit a terminal. Rich's own tables take half a second for 300 rows."""
    from rich.cells import cell_len

    shown = list(islice(rows, TABLE_ROWS + 1))
    numeric = [any(isinstance(row[at], int | float | Decimal) for row in shown) for at in range(len(columns))]
    lines = [list(zip_longest(*map(_cell_lines, row), fillvalue="")) for row in (columns, *shown[:TABLE_ROWS])]
    widths = [max(map(cell_len, column)) for column in zip(*chain(*lines), strict=True)]
    for number, line in enumerate(chain(*lines)):
        gaps = (" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True))
        cells = (gap + text if right else text + gap for text, gap, right in zip(line, gaps, numeric, strict=True))
        typer.secho("  ".join(cells).rstrip(), bold=number < len(lines[0]) or None)
    if len(shown) > TABLE_ROWS:
        print(f"These are the first {TABLE_ROWS:,} rows. --format csv or json prints them all.", file=sys.stderr)
