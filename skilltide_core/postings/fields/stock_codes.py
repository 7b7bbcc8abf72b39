"""Stock codes, with their leading zeros."""

import re

from skilltide_core.postings.fields.cells import folded, parts

_MAINLAND = r"(?:sh|sz|bj|ss|shse|szse|sse|xshg|xshe|nq|oc)"
_CODE = re.compile(
    rf"(?:股票代码|证券代码|代码)?[ :]*(?:{_MAINLAND}|(?P<before>hk|tw))?[.: ]?(?P<digits>[0-9]{{1,6}})(?:\.0+)?"
    rf"(?:[. ]?(?:{_MAINLAND}|(?P<after>hk|two?)))?"
)
_IN_BRACKETS = re.compile(r"\(([a-z.:]{0,5}[0-9]{5,6}[a-z.]{0,5})\)")
_TICKER = re.compile(r"(?:nasdaq|nyse) ?: ?([a-z]{1,5})|([a-z]{1,5})\.(?:o|n|us|oq)")


def parse_stock_code(typed: str) -> str | None:
    """The first code in a cell: six digits on the mainland, `00700.HK`, `2330.TW`, or an American ticker."""
    cell = folded(typed)
    bracketed = _IN_BRACKETS.search(cell)
    # A spreadsheet keeps zeros as `'000001` or `="000001"`.
    first = bracketed[1] if bracketed else next(iter(parts(cell)), "").strip("='\"` ")
    if ticker := _TICKER.fullmatch(first):
        return (ticker[1] or ticker[2]).upper()
    found = _CODE.fullmatch(first)
    if not found or not int(found["digits"]):
        return None
    digits, market = found["digits"], found["before"] or found["after"]
    # Nothing that drops zeros leaves one in front, so `00700` was typed with five digits.
    if market == "hk" or (len(digits) == 5 and digits.startswith("0")):
        return f"{int(digits):05}.HK"
    return f"{digits}.TW" if market else digits.zfill(6)
