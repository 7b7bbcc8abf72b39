"""One key for the spellings of an employer's name."""

import re
from pathlib import Path

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.fields.blanks import is_blank
from skilltide_core.postings.fields.cells import folded
from skilltide_core.postings.fields.watermark import without_watermark
from skilltide_core.user_tables import read_user_file, user_rows

_KIND = r"(?:公司|企业|单位|集团|机构|雇主|客户|名称|招聘|发布|用户|平台|外企|国企|央企|民企|大厂)"
_PRAISE = r"(?:国内|国际|全球|行业|一家|知名|著名|大型|中型|小型|头部|领先|一线|上市|"
_PRAISE += "世界|500强|五百强|外资|民营|国有|创业|互联网|的)"
_PLACEHOLDER = re.compile(
    rf"某|\*\*|(?<![a-z])xx+(?![a-z])|××"
    rf"|^{_KIND}*(?:保密|匿名|未知|未公开|不公开|隐藏|猎头|代招|个人|其[他它]|暂无)的?{_KIND}*$"
    rf"|^{_PRAISE}*{_KIND}+$|^(?:知名|著名).{{0,8}}(?<!有限){_KIND}$|^猎头(?:职位|顾问)$"
    r"|^(?:company )?(?:confidential|anonymous|undisclosed|unknown|stealth)(?: (?:company|employer|startup))?$"
)
_ENGLISH_FORM = re.compile(
    r"(?:(?:[ ,.]+|(?<=[^\x00-\x7f]))"
    r"(?:co|company|ltd|limited|inc|incorporated|corp|corporation|llc|llp|plc|gmbh|pte|pty)){1,4}\.?$"
)
_CHINESE_FORM = re.compile(
    r"(?:股份)?(?:有限(?:责任)?(?:股份)?)?(?<!分)公司$|(?:股份)?有限(?:责任)?公司"
    r"|股份$|有限$|(?:有限|特殊普通|普通)合伙$|株式会社"
)
_NO_LETTER = re.compile(r"[^\w+]|_")
_HEADERS = {"alias", "aliases", "别名", "简称", "原名", "原名称"}


def employer_key(typed: str) -> str | None:
    """`腾讯科技（深圳）有限公司` becomes `腾讯科技深圳`. None for a placeholder such as `某知名公司`."""
    name = without_watermark(folded(typed)).strip()
    if is_blank(name) or _PLACEHOLDER.search(name):
        return None
    return _CHINESE_FORM.sub("", _NO_LETTER.sub("", _ENGLISH_FORM.sub("", name))) or None


def load_employer_aliases(path: Path) -> dict[str, str]:
    """For a CSV of `alias,employer` rows, each alias's key and the key of the employer that it finally stands for."""
    aliases: dict[str, str] = {}
    for number, cells in _rows(path):
        keys = [employer_key(cell) for cell in cells]
        if len(keys) != 2 or not keys[0] or not keys[1]:
            raise SkilltideError(
                f"Row {number} of {path} does not name an alias and an employer.",
                "Give each row two names, as in: 腾讯,深圳市腾讯计算机系统有限公司",
            )
        alias, employer = keys[0], keys[1]
        if alias != employer and aliases.setdefault(alias, employer) != employer:
            raise SkilltideError(f"Row {number} of {path} gives {cells[0]} a second employer.", "Keep one of its rows.")
    for alias in aliases:
        chain = {alias: None}
        while (employer := aliases[next(reversed(chain))]) in aliases:
            if employer in chain:
                raise SkilltideError(
                    f"The aliases in {path} go round in a circle: {' → '.join([*chain, employer])}.",
                    "Remove the row in which the name to keep is an alias.",
                )
            chain[employer] = None
        aliases.update(dict.fromkeys(chain, employer))
    return aliases


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """The rows that hold something, without the header, and each one's number."""
    filled = [(line, row[:2]) for line, row in user_rows(read_user_file(path, "employer_aliases"), path)]
    return filled[1:] if filled and folded(filled[0][1][0]) in _HEADERS else filled
