"""A title without the codes and perks that change from one copy of an advertisement to the next."""

import re
from functools import cache, lru_cache
from pathlib import Path

from skilltide_core.folding import fold

_CODE = r"""
    (职位|岗位|需求)?(编号|编码|代码|id)\s?:?\s?[a-z-]{0,8}\d[a-z\d-]*
  | (?<![a-z\d])(?!(iso|iatf|ts|gb|office|win|web|stm|as|s7)\d)[a-z]{0,16}\d{4,}[a-z\d]*(?![届级年\d])
  | (?<=[(\[【])(?!(iso|iatf|office|win|stm|esp)\d)[a-z]{0,4}-?\d{2,}[a-z\d]*(?=[)\]】])
  | (?<![a-z\d.])\d{2,3}$
"""
_AMOUNT = (
    r"(?<![a-z\d.])\d[\d.]*\s?[kw千万]?(\s?[-~到至]\s?\d[\d.]*)?\s?([kw](?![a-z])|[千万元薪名人块])[元起+]?(以上)?"
)
_PERIOD = r"(\s?(/|每|一)[天月年时])?"
_DIGIT = re.compile(r"\d")
_NO_LETTERS = re.compile(r"[\W_]+")


@cache
def _noise(with_digits: bool) -> re.Pattern[str]:
    """Every code and amount has a digit, and looking for them is slow."""
    lines = (Path(__file__).parent / "data" / "perks.txt").read_text(encoding="utf-8-sig").splitlines()
    perks = [line for line in lines if line.strip() and not line.startswith("#")]
    bare_amount = r"(?<![a-z\d])\d{3,6}[-~]\d{3,6}元?起?|(?<![a-z\d])\d{3,6}(元起?|起|(?=/|一[天月]))"
    numbers = [f"({_AMOUNT}|{bare_amount}){_PERIOD}", _CODE] if with_digits else []
    return re.compile("|".join([*numbers, *perks]) or "(?!)", re.VERBOSE)


def bare_title(title: str, city: str | None = None) -> str:
    """`【急招】Java开发(J10234) 双休` becomes `java开发`. The posting's own city says nothing more, and goes too."""
    bare, folded = _without_noise(title)
    if city:
        bare = bare.replace(f"{city}市", " ").replace(city, " ")
    return _NO_LETTERS.sub("", bare) or _NO_LETTERS.sub("", folded)


@lru_cache(maxsize=1 << 16)
def _without_noise(title: str) -> tuple[str, str]:
    """The folded title without its codes and perks, and with them."""
    folded = fold(title).replace("c++", "cplusplus").replace("c#", "csharp")
    noise = _noise(bool(_DIGIT.search(folded)))
    if (bare := noise.sub(" ", folded)) != folded:
        bare = noise.sub(" ", bare)  # Removing one perk can end the phrase of another.
    return bare, folded
