"""The editable tables of occupations."""

from pathlib import Path
from typing import NamedTuple

from skilltide_core.data_tables import read_rows

DATA = Path(__file__).parent / "data"


class Occupation(NamedTuple):
    name: str
    #: Of 职业分类大典 (2022), at any level. A longer code given to another occupation is an exception to a shorter one.
    codes: list[str]


def read_occupations() -> dict[str, Occupation]:
    return {row["occupation"]: Occupation(row["name"], row["codes"].split()) for row in _rows("occupations")}


def read_phrases() -> dict[str, str]:
    """Common titles and turns of phrase, each with the occupation that it points to."""
    return {phrase: row["occupation"] for row in _rows("phrases") for phrase in row["phrases"].split("|")}


def _rows(table: str) -> list[dict[str, str]]:
    return read_rows(DATA / f"{table}.csv")
