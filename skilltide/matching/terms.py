"""The spellings in `data/terms.csv`: a résumé's labels, surnames, the endings of job titles and so on."""

import re
from functools import cache
from pathlib import Path

from skilltide_core.data_tables import read_cells
from skilltide_core.postings.fields.tables import listed

DATA = Path(__file__).with_name("data")
#: Any letter beyond ASCII. The range of Chinese characters itself takes milliseconds to compile, each time it is used.
HAN = r"[^\W\x00-\x7f]"


@cache
def read_lists(name: str) -> dict[str, list[str]]:
    """`data/NAME.csv`, whose second column lists values for the first."""
    return {key: listed(values) for key, values in read_cells(DATA / f"{name}.csv")[1:]}


def spellings(*kinds: str) -> list[str]:
    return [spelling for kind in kinds for spelling in read_lists("terms")[kind]]


def any_of(*kinds: str) -> str:
    """A pattern for the longest spelling of these kinds. A Latin one must be a whole word, in any case."""
    longest_first = sorted(spellings(*kinds), key=len, reverse=True)
    han = [re.escape(spelling) for spelling in longest_first if not spelling[0].isascii()]
    latin = [re.escape(spelling) for spelling in longest_first if spelling[0].isascii()]
    whole_words = [f"(?<![A-Za-z])(?i:{'|'.join(latin)})(?![A-Za-z])"] if latin else []
    return f"(?:{'|'.join(han + whole_words)})"
