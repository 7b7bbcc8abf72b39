"""The watermark that the vendor of the research dump drops into descriptions and titles."""

import re

_GAP = r"[ \n\-—－_.·•*~/|]{0,3}"


def _spaced(*phrases: str) -> str:
    return "(?:" + "|".join(_GAP.join(phrase) for phrase in phrases) + ")"


_MARK = f"[马馬]{_GAP}克{_GAP}"
_DOMAIN = _spaced("macrodatas")

#: Found in any text that holds the watermark. Valid in both `re` and RE2.
HINT = f"{_MARK}[数數团團]|(?i:{_DOMAIN})"

_NAME = (
    f"{_MARK}{_spaced('数据', '數據', '团队', '團隊')}"
    f"(?:{_GAP}{_spaced('官网', '网站', '网', '網')})?"
    f"|(?:https?://)?(?:{_spaced('www')}{_GAP})?{_DOMAIN}(?:{_GAP}{_spaced('cn', 'com')}/?)?"
)
_LEAD_IN = _spaced(
    *("更多数据", "更多内容", "该数据由", "本数据由", "数据由", "来源于", "来源", "来自", "详见"),
    *("请关注", "关注", "微信公众号", "微信搜索", "公众号", "百度", "搜索"),
)
_OPEN, _CLOSE = r"(（\[【「『《<“‘", r")）\]】」』》>”’"
_NAMES = re.compile(_NAME, re.I)
# 数据 belongs to the lead-in in `。数据来源：`, and to the posting in `分析数据来源：`.
_BEFORE = re.compile(rf"(?:[—–]+ ?)?(?:(?<!\w)数据)?{_LEAD_IN}[ :：,，]{{0,3}}\Z")
_SLOT = re.compile(rf"[{_OPEN}\"'] ?\0 ?[{_CLOSE}\"']")
_CREDIT = re.compile(r" ?(?:整理|提供)(?!\w)")
_REACH = 40
_LONGEST_CHAIN = 10


def without_watermark(text: str) -> str:
    """Removes the vendor's name or address with the words and brackets that introduce it."""
    first, *rest = _NAMES.split(text)
    kept = [first]
    for after in rest:
        kept[-1], after = _close_up(kept[-1], after)
        kept.append(after)
    return "".join(kept)


def _close_up(before: str, after: str) -> tuple[str, str]:
    """Widens the cut between two stretches of text over lead-ins and the brackets left empty."""
    for _ in range(_LONGEST_CHAIN):
        if credit := _CREDIT.match(after):
            after = after[credit.end() :]
        elif lead_in := _BEFORE.search(before, max(len(before) - _REACH, 0)):
            before = before[: -len(lead_in[0])]
        elif slot := _SLOT.search(f"{before[-2:]}\0{after[:2]}"):
            opening, closing = slot[0].split("\0")
            before, after = before[: -len(opening)], after[len(closing) :]
        else:
            break
    return before, after
