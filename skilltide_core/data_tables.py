"""The editable CSV tables in the packages' `data/` folders."""

import csv
from itertools import zip_longest
from pathlib import Path


def read_cells(path: Path) -> list[list[str]]:
    """The header and the rows, also of a table that Excel has saved as CSV UTF-8."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(filter(None, csv.reader(file)))


def read_rows(path: Path) -> list[dict[str, str]]:
    header, *rows = read_cells(path)
    return [dict(zip_longest(header, row, fillvalue="")) for row in rows]
