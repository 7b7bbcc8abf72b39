"""The editable tables in `data/`: two columns, the second a list of words separated by spaces."""

import csv
import re
from collections.abc import Iterable
from fnmatch import translate
from pathlib import Path


def read_table(name: str) -> list[tuple[str, list[str]]]:
    with (Path(__file__).parent / "data" / name).open(encoding="utf-8-sig", newline="") as table:
        return [(first, words.split()) for first, words in list(filter(None, csv.reader(table)))[1:]]


def wildcards(patterns: Iterable[str]) -> re.Pattern[str]:
    """One expression whose `match` accepts what any of the shell-style patterns does."""
    return re.compile("|".join(map(translate, patterns)))
