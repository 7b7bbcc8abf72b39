"""The least experience that a posting accepts, in years."""

import re

from skilltide_core.postings.fields.cells import folded, parts, with_digits

MOST_YEARS = 40

_NUMBER = r"\d{1,2}(?:\.\d{1,6})?"
_YEARS = r"(?:年|years?|yrs?|y\b)"
_MONTHS = r"(?:个月|months?)"
_SPAN = re.compile(
    rf"(?<![\d.])(?P<least>{_NUMBER}) ?\+? ?(?P<unit>{_YEARS}|{_MONTHS})?(?P<half>半)?"
    rf"(?: ?(?:-+|至|到|to) ?{_NUMBER} ?\+? ?(?P<last_unit>{_YEARS}|{_MONTHS}))?"
)
_BARE = re.compile(rf"(?:\D{{0,4}}经[验历]\D{{0,3}})?[>≥]?=?({_NUMBER})(?: ?- ?{_NUMBER}|\+|及?以上)?")
_LESS_BEFORE = re.compile(r"(?:[<≤]=?|少于|小于|不足|不满|未满|不到|不超过|(?<!no )less than|under|up to) ?$")
_LESS_AFTER = re.compile(r" ?[(及或]?(?:含\)?)?(?:以[下内]|内|之内|or less)")
_SOMETHING_ELSE = re.compile(r"制|级|[前后]|合同|\d{1,2}月|\d次|调薪|年假| old")
_NONE_NEEDED = re.compile(
    r"经[验历](?:要求)?[ :]*(?:不限|不拘|无要求|无$)|年限[ :]*不限"
    r"|(?:不限|不拘|无需?|不需要?|不要求|没有?)(?:工作|相关)?(?:经[验历]|年限)"
    r"|应届|在校|在读|毕业生|新鲜人|no (?:work )?experience|entry.level|fresh ?grad|new grad"
)
_ONLY_ANY = re.compile(r"不限制?|不拘|无要求|无限制?|不要求|实习生|学生|any|not required|no (?:requirements?|limit)")


def parse_experience(typed: str) -> float | None:
    """From a cell that may hold other things too. 不限, 应届生 and `1年以内` are all 0."""
    cell = with_digits(re.sub("(?<![一二两三四五\\d])半年", "0.5年", folded(typed)))
    if bare := _BARE.fullmatch(cell):
        return _plausible(float(bare[1]))
    none_needed = _NONE_NEEDED.search(cell)
    for span in _SPAN.finditer(cell, 0, none_needed.start() if none_needed else len(cell)):
        unit = span["unit"] or span["last_unit"]
        if not unit or _SOMETHING_ELSE.match(cell, span.end()):
            continue
        in_months = re.fullmatch(_MONTHS, unit)
        # A bare number of months is the length of an internship.
        if in_months and not (span["last_unit"] == "年" or re.search("经[验历]|以[上下内]|experience", cell)):
            continue
        less = _LESS_BEFORE.search(cell, 0, span.start()) or _LESS_AFTER.match(cell, span.end())
        if less and not span["last_unit"] and not re.search("不[少小]于", cell):
            return 0.0
        least = float(span["least"])
        return _plausible(round(least / 12, 2) if in_months else least + 0.5 * bool(span["half"]))
    values = parts(cell)
    unlimited = [value for value in values if _ONLY_ANY.fullmatch(value)]
    # Beside other values, a bare 不限 is the experience only when the degree is accounted for.
    alone = len(unlimited) == len(values) or len(unlimited) > 1 or re.search("学历|本科|大专|硕士", cell)
    return 0.0 if none_needed or (unlimited and alone) else None


def _plausible(years: float) -> float | None:
    return years if years <= MOST_YEARS else None
