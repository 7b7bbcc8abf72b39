"""The watermark that the vendor of the research dump drops into descriptions and titles."""

import re

from skilltide_core.folding import fold
from skilltide_core.postings.fields.hints import Hints

_GAP = r"[ \n\-—_.·•*~/|]{0,3}"


def _spaced(*phrases: str) -> str:
    return "(?:" + "|".join(_GAP.join(phrase) for phrase in phrases) + ")"


_BRAND = _spaced("马克数据", "马克团队")
_DOMAIN = _spaced("macrodatas")

#: Found in the folded form of any text that holds the watermark.
HINT = f"{_BRAND}|{_DOMAIN}"

_HINT = Hints(HINT)
# 德马克 is a maker of cranes.
_NAME = re.compile(
    f"(?!(?<=德)马克团队){_BRAND}(?:{_GAP}{_spaced('官网', '网站', '网')})?"
    f"|(?:https?://)?(?:{_spaced('www')}{_GAP})?{_DOMAIN}(?:{_GAP}{_spaced('cn', 'com')}/?)?"
)
_PAUSE = "[ :,]{0,3}"
_COMPILED_BY = _spaced("该数据由", "本数据由", "数据由")
# 数据 belongs to the watermark in `。数据来源：`, and to the posting in `分析数据来源：`.
_SOURCE = rf"(?:(?<!\w)数据)?{_spaced('更多数据', '更多内容', '来源于', '来源', '来自', '详见')}{_PAUSE}"
_FOLLOW = _spaced("请关注", "关注") + _PAUSE
_CHANNEL = _spaced("微信公众号", "公众号", "微信搜索", "百度搜索", "百度", "搜索") + _PAUSE
_LEAD_IN = re.compile(rf"(?:—+ ?)?(?:{_COMPILED_BY} ?|(?:{_SOURCE}){{0,2}}(?:{_FOLLOW})?(?:{_CHANNEL})?)\Z")
_CREDIT = re.compile(" ?(?:整理|提供)")
_BRACKETS = re.compile(r"""[(\[【「『《<“‘"'] ?\0 ?[)\]】」』》>”’"']""")
_LONGEST_LEAD_IN = 50


def without_watermark(text: str) -> str:
    """Removes the vendor's name or address, with the words and brackets that introduce it."""
    if not _HINT.found_in(text):
        return text
    folded = fold(text)
    kept, position = [], 0
    for name in _NAME.finditer(folded):
        start, end = _whole_phrase(folded, *name.span())
        kept.append(text[position:start])
        position = end
    return "".join([*kept, text[position:]])


def _whole_phrase(folded: str, name_start: int, name_end: int) -> tuple[int, int]:
    start, end = _with_brackets(folded, name_start, name_end)
    lead_in = _LEAD_IN.search(folded, max(start - _LONGEST_LEAD_IN, 0), start)
    # In `运营微信公众号(马克数据网)` the words before the round brackets are the posting's own.
    if lead_in and not (folded[start] == "(" and re.fullmatch(_CHANNEL, lead_in[0])):
        start = lead_in.start()
        if "由" in lead_in[0] and (credit := _CREDIT.match(folded, end)):
            end = credit.end()
    return _with_brackets(folded, start, end)


def _with_brackets(folded: str, start: int, end: int) -> tuple[int, int]:
    pair = _BRACKETS.search(f"{folded[max(start - 2, 0) : start]}\0{folded[end : end + 2]}")
    opening, _, closing = (pair[0] if pair else "").partition("\0")
    return start - len(opening), end + len(closing)
