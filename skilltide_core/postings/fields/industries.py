"""A board's industry label as a section and division of GB/T 4754-2017."""

import re
from functools import cache
from typing import NamedTuple

from skilltide_core.folding import fold
from skilltide_core.postings.fields.cells import folded
from skilltide_core.postings.fields.tables import listed, read_table


class Industry(NamedTuple):
    section: str
    division: str | None


class _Tables(NamedTuple):
    #: The standard's name for `I` and for `I65`.
    names: dict[str, str]
    #: The code of each whole label. An empty code marks one that spans sections.
    labels: dict[str, str]
    #: The labels that also count inside a label never seen.
    keywords: dict[str, str]


_HEADING = re.compile(r"^[^:]{0,4}(?:行业|领域|产业|industry)[^:]{0,4}: ?")
_CODE = re.compile(r"(?:([a-t])|([a-t]?)(\d\d)\d{0,2}(?:\.0)?)(?:$|[ :.、_-]*(?=[一-鿿]))")
_WORD = re.compile(r"[a-z0-9]+|[一-丧丩-鿿]")
_PUNCTUATION = re.compile(r"[/、,;|丨&()和及与╱]| and ")
_TRADE = re.compile(r"(?<=..)(?:相关业|行业|业)$")
# The last word of `航空/航天研究与制造` or `鞋类/服饰品零售业` belongs to every alternative.
_SHARED_HEAD = re.compile(r"[^/]{2}(制造|设备|批发|零售)业?$")
_BETWEEN_LABELS = re.compile(r"[,;|丨\n>#·]|(?<![a-z&]) | (?![a-z&])|(?<![a-z])-|-(?![a-z])")
_BETWEEN_ALTERNATIVES = re.compile(r"[/╱、&+]| and ")
_BRACKETED = re.compile(r"\([^()]*\)?")
# The cell of a board's company card also gives funding, size and ownership.
_NO_INDUSTRY = re.compile(
    r"^\d+$|\d人|(?:未|不需要)融资|^[a-d]轮|天使轮|上市|[民私]营|[国外合]资|国企|^战略投资$|^其[他它](?:行业)?$|^https?:|^www\."
)
_LONGEST_KEYWORD = 12
# The 2011 edition, which stock exchanges still quote, numbers the divisions from here on differently.
_FIRST_RENUMBERED = "79"


def _words(label: str) -> list[str]:
    return _WORD.findall(label)


def _key(label: str) -> str:
    """One spelling of the punctuation between words, since `互联网/金融` is not `互联网金融`."""
    pieces = ("".join(_words(piece)) for piece in _PUNCTUATION.split(label))
    return _TRADE.sub("", "/".join(filter(None, pieces)))


@cache
def _tables() -> _Tables:
    standard = read_table("gbt4754")
    names = {row["code"]: row["name"] for row in standard}
    keywords = {_key(name): code for code, name in names.items()}
    for row in read_table("industry_labels"):
        for label in listed(fold(row["labels"])):
            keywords.setdefault(_key(label), row["code"])
    classes = {_key(fold(name)): row["code"] for row in standard for name in listed(row["groups_and_classes"])}
    return _Tables(names, classes | keywords, keywords)


def parse_industry(typed: str) -> Industry | None:
    """The industry of the first label in a cell. `division` is None where the label spans several."""
    cell = _HEADING.sub("", folded(typed))
    numbered = _CODE.match(cell)
    if numbered and numbered.end() == len(cell):
        code = _from_number(numbered)
    else:
        # A name says more than its number, whose edition is unknown.
        code = (numbered and _tables().labels.get(_key(cell[numbered.end() :]))) or _from_labels(cell)
    names = _tables().names
    return Industry(names[code[0]], names[code] if len(code) > 1 else None) if code else None


def _from_number(numbered: re.Match[str]) -> str | None:
    letter, number = (numbered[1] or numbered[2]).upper(), numbered[3]
    if not number:
        return letter
    code = next((code for code in _tables().names if code[1:] == number), "")
    if not letter or (code[:1] == letter and number < _FIRST_RENUMBERED):
        return code
    # The exchanges' S90 is "conglomerate".
    return letter if letter in "NOPQRS" and _FIRST_RENUMBERED <= number < "97" and letter + number != "S90" else None


def _from_labels(cell: str) -> str | None:
    labels = [label for label in _BETWEEN_LABELS.split(cell) if _key(label)]
    known = _tables().labels
    # A label may have separators of its own, as `农,林,牧,渔业` has.
    for count in range(1, min(len(labels), 6) + 1):
        if (code := known.get(_key(",".join(labels[:count])))) is not None:
            # 制造业-汽车制造业 goes from section to division.
            finer = known.get(_key(labels[count]), "") if len(labels) > count else ""
            names_section = code and _key(labels[0]) == _key(_tables().names[code[0]])
            return finer if names_section and finer[:1] == code else code
    labels = [label for label in _BETWEEN_LABELS.split(_BRACKETED.sub("", cell)) if _key(label)]
    if labels and _key(labels[0]) in ("其他", "其它"):
        return None
    first = next((label for label in labels if not _NO_INDUSTRY.search(label) or _key(label) in known), "")
    return known[_key(first)] if _key(first) in known else _from_alternatives(first)


def _from_alternatives(label: str) -> str | None:
    """In `证券/保险` the first alternative gives the section, and the two disagree on the division."""
    codes = [code for part in _BETWEEN_ALTERNATIVES.split(label) if (code := _from_keywords(part)) is not None]
    if not codes or not codes[0]:
        return None
    if _SHARED_HEAD.search(label) and codes[-1][:1] != codes[0][0]:
        return codes[-1][:1]
    return _agreed(codes) if len(codes[0]) > 1 else codes[0]


def _agreed(codes: list[str]) -> str:
    """The section of the first code, with a division if the codes of that section name just one."""
    section = codes[0][:1]
    divisions = {code for code in codes if code[:1] == section and len(code) > 1}
    return divisions.pop() if len(divisions) == 1 else section


def _from_keywords(label: str) -> str | None:
    """The last keyword decides, as in `医疗软件` and `汽车保险`; one before it may add the division: `汽车制造`."""
    if _key(label) in _tables().labels:
        return _tables().labels[_key(label)]
    words, keywords, found = _words(label), _tables().keywords, []
    end = len(words)
    while end:
        starts = range(max(end - _LONGEST_KEYWORD, 0), end)
        start = next((start for start in starts if "".join(words[start:end]) in keywords), None)
        if start is not None:
            found.append(keywords["".join(words[start:end])])
        end = end - 1 if start is None else start
    return _agreed(found) if found else None
