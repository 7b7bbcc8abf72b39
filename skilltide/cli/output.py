"""Results on standard output: a table for people, JSON Lines or CSV for programs."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

from skilltide.cli.options import Format
from skilltide.exporting.cells import defused, to_json

TABLE_ROWS = 1000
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


def _print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    shown = list(islice(rows, TABLE_ROWS + 1))
    table = Table(box=None, pad_edge=False)
    for index, name in enumerate(columns):
        numeric = any(isinstance(row[index], int | float | Decimal) for row in shown)
        table.add_column(_table_cell(name), justify="right" if numeric else "left", max_width=80, overflow="fold")
    for row in shown[:TABLE_ROWS]:
        table.add_row(*map(_table_cell, row))
    # Wider than any terminal, so that no figure is cut short to fit.
    Console(markup=False, emoji=False, highlight=False, width=10_000).print(table)
    if len(shown) > TABLE_ROWS:
        print(f"These are the first {TABLE_ROWS:,} rows. --format csv or json prints them all.", file=sys.stderr)
