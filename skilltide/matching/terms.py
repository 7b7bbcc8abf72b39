"""The spellings in `data/terms.csv`: a résumé's labels, surnames, the endings of job titles and so on."""

import csv
import re
from functools import cache
from pathlib import Path

from skilltide_core.postings.fields.tables import listed

DATA = Path(__file__).with_name("data")
HAN = "[\u3400-\u9fff]"


@cache
def _table() -> dict[str, list[str]]:
    with (DATA / "terms.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["kind"]: listed(row["spellings"]) for row in csv.DictReader(file)}


def spellings(*kinds: str) -> list[str]:
    return [spelling for kind in kinds for spelling in _table()[kind]]


def any_of(*kinds: str) -> str:
    """A pattern for the longest spelling of these kinds. A Latin one must be a whole word, in any case."""
    longest_first = sorted(spellings(*kinds), key=len, reverse=True)
    han = [re.escape(spelling) for spelling in longest_first if re.match(HAN, spelling)]
    latin = [re.escape(spelling) for spelling in longest_first if not re.match(HAN, spelling)]
    whole_words = [f"(?<![A-Za-z])(?i:{'|'.join(latin)})(?![A-Za-z])"] if latin else []
    return f"(?:{'|'.join(han + whole_words)})"
