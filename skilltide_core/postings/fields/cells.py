"""What the parsers of short cells share: one spelling of a cell, its parts, and its numbers."""

import re
import unicodedata
from decimal import Decimal

from skilltide_core.folding import fold
from skilltide_core.postings.fields.markup import plain_text

#: A cell longer than this, without its markup and padding, is prose and not a value.
LONGEST_CELL = 1000

# Forms pad two characters to the width of three: `本 科`.
_PADDED_WORD = re.compile("^([一-鿿]) ([一-鿿])$")
_DASHES = re.compile("[‐-―−~〜∼]")
_SEPARATOR = re.compile(r"[|丨,;、/·•\n]|(?<=[一-鿿]) | (?=[一-鿿])(?![人名位个年])")
_DIGITS = {numeral: value for value, numeral in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = re.compile("[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千]*")


def readable(typed: str) -> str:
    """The cell without markup, in ordinary-width characters. Empty if it is too long to be a value."""
    text = _PADDED_WORD.sub(r"\1\2", plain_text(typed))
    return unicodedata.normalize("NFKC", text) if len(text) <= LONGEST_CELL else ""


def folded(typed: str) -> str:
    """`readable`, in lower case and simplified script, with one kind of dash."""
    return _DASHES.sub("-", fold(readable(typed)))


def parts(cell: str) -> list[str]:
    """The values in a compound cell such as `上海 | 3-4年经验 | 本科`."""
    return [part.strip() for part in _SEPARATOR.split(cell) if part.strip()]


def with_digits(cell: str) -> str:
    """`三至五年` becomes `3至5年`, and `二〇二一年` becomes `2021年`."""
    return _NUMERAL.sub(lambda found: _numeral(found[0]), cell)


def _numeral(numeral: str) -> str:
    if not _POWERS.keys() & numeral:
        # Two digits side by side are a loose range: 两三年.
        return ("-" if len(numeral) == 2 else "").join(str(_DIGITS[digit]) for digit in numeral)
    total, digit, power = 0, 0, 1
    for character in numeral:
        if character in _POWERS:
            power = _POWERS[character]
            total, digit = total + (digit or 1) * power, 0
        else:
            digit = _DIGITS[character]
            power = power if digit else 1
    # A last digit takes the next place down: 三千五 is 3500.
    return str(total + digit * max(power // 10, 1))


def whole_number(cell: str) -> int | None:
    """A cell that is one whole number, however a spreadsheet saved it: `3`, `3.0`, `1.5e+09`."""
    if not re.fullmatch(r"[0-9]{1,20}(\.[0-9]{0,20})?(e\+?[0-9]{1,2})?", cell):
        return None
    number = Decimal(cell)
    return int(number) if number == int(number) else None
