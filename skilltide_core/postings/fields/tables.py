"""The editable tables in `data/`."""

from pathlib import Path

from skilltide_core.data_tables import read_rows


def read_table(name: str) -> list[dict[str, str]]:
    """The rows of `data/NAME.csv`. A cell that lists several spellings separates them with `|`."""
    return read_rows(Path(__file__).parent / "data" / f"{name}.csv")


def listed(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip()]
