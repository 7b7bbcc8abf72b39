"""One spelling for characters that differ only in width, case or script."""

import unicodedata
from functools import cache

import opencc

_HAN = range(0x3400, 0xA000)
_OTHER = (range(0xA0, 0x530), range(0x2000, 0x2190), range(0x2E80, 0x3040), range(0xF900, 0xFFF0))


@cache
def fold_table() -> str:
    """For each code point below 65,536, the single character that it folds to."""
    table = list(map(chr, range(0x10000)))
    # Line breaks keep OpenCC from reading neighbours in the table as a phrase.
    simplified = opencc.OpenCC("t2s").convert("\n".join(table[_HAN.start : _HAN.stop])).split("\n")
    for point, character in zip(_HAN, simplified, strict=True):
        if len(character) == 1 and character <= "\uffff":
            table[point] = character
    for points in (range(0x41, 0x5B), *_OTHER):
        for point in points:
            character = unicodedata.normalize("NFKC", chr(point)).lower()
            if len(character) == 1 and character <= "\uffff":
                table[point] = table[ord(character)]
    # A few simplified forms have a simpler one still.
    return "".join(table).translate(table)


def fold(text: str) -> str:
    """`ＪＡＶＡ開發` becomes `java开发`. The length never changes, so offsets hold."""
    return text.translate(fold_table())
