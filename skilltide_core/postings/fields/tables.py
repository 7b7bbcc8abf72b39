"""The editable tables in `data/`."""

import csv
from pathlib import Path


def read_table(name: str) -> list[dict[str, str]]:
    """The rows of `data/NAME.csv`. A cell that lists several spellings separates them with `|`."""
    with (Path(__file__).parent / "data" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, restval=""))


def listed(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip()]
