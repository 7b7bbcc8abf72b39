"""Pay that is spread over several columns and their headers, as the one cell that a board would show."""

import re
from collections.abc import Mapping
from functools import lru_cache

from skilltide_core.folding import fold

_AMOUNT = re.compile(r"\d[\d,. ]*")
_AMOUNTS = re.compile(r"[\d,. ]+(?:[-~][\d,. ]+)?")
_NOTHING = re.compile(r"0*(?:\.0*)?|-1(?:\.0*)?")
_SCALES = (("万", r"万|(?<![a-z])w(?![a-z])"), ("千", r"千|(?<![a-z])k(?![a-z])"))
_PERIODS = (
    ("/年", r"年|annual|year"),
    ("/月", r"月|month"),
    ("/天", r"日|天|daily|day"),
    ("/小时", r"时|hour"),
    ("/周", r"周(?!期)|week"),
)
_YUAN = re.compile(r"人民币|rmb|cny", re.IGNORECASE)
_FOREIGN = re.compile(r"美元|美金|港币|港元|台币|日元|欧元|usd|hkd|twd|ntd|eur|jpy|sgd|gbp|\$")
_OTHER_MONEY = ("台湾", "香港", "澳门")
_OTHER_DOMAINS = (".tw", ".hk", ".mo")
_OTHER_BOARDS = re.compile(r"104|1111|518|yes123|yourator|cakeresume|jobsdb")


def joined_range(low: str, high: str) -> str:
    """A minimum or maximum of 0 was not stated."""
    no_low, no_high = _NOTHING.fullmatch(low), _NOTHING.fullmatch(high)
    if no_low and no_high:
        return "0" if low or high else ""
    if no_low or no_high:
        given = high if no_low else low
        return given + ("以下" if no_low else "以上") if _AMOUNT.match(given) else given
    return low if low == high else f"{low}-{high}"


def with_units(typed: str, header: str, notes: Mapping[str, str]) -> str:
    """`15-25` under `年薪(万)` is `15-25万/年`. `notes` are the row's unit, currency and months, where it has them."""
    if not _AMOUNT.match(typed):
        return typed
    scale, period, currency = _units(f"{header} {notes.get('salary_unit', '')}"[:200])
    amounts = typed.removesuffix("以上").removesuffix("以下")
    bound = typed[len(amounts) :]
    if _AMOUNTS.fullmatch(amounts):
        typed = f"{amounts}{scale}{bound}{period}"
    elif not _units(typed[:200])[1]:
        typed += period
    if (months := notes.get("salary_months", "").removesuffix("薪")).isdecimal() and "薪" not in typed:
        typed += f"·{months}薪"
    currency = notes.get("currency", currency)
    return typed if not currency or _YUAN.search(currency) or currency in "元¥￥" else f"{typed} {currency}"


def is_other_money(typed: str, header: str, host: str, source: str | None, province: str | None) -> bool:
    """Whether pay is in the dollars of Taiwan, Hong Kong or Macao, which their boards also call 元."""
    if _YUAN.search(typed) or _YUAN.search(header):
        return False
    if host.endswith(_OTHER_DOMAINS) or (source and (source.endswith(_OTHER_DOMAINS) or _OTHER_BOARDS.match(source))):
        return True
    return source is None and province in _OTHER_MONEY


@lru_cache(maxsize=4096)
def _units(text: str) -> tuple[str, str, str]:
    text = fold(text)
    scale, period = (
        next((unit for unit, signs in units if re.search(signs, text)), "") for units in (_SCALES, _PERIODS)
    )
    currency = _FOREIGN.search(text)
    return scale, period, currency[0] if currency else ""
