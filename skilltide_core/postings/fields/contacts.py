"""Masks telephone numbers, e-mail addresses, messenger ids, identity numbers and passwords."""

import re
from functools import cache

from skilltide_core.folding import fold
from skilltide_core.postings.fields.hints import Hints

MASK = "***"

# All patterns read folded text, so they need only lower case, ordinary width and simplified script.
# What may stand between a label and its value, and between the groups of a number:
_IS = r"""[ :是为(\[【"'“「-]{0,4}+"""
_S = r"(?: ?[-‐-―−.·_]{1,2} ?|[ \t]{1,2})"


def _either(*patterns: str) -> str:
    return "(?:" + "|".join(patterns) + ")"


_PASSWORD = r"""://[\w.%+@$~!-]{0,100}:(?!\d{1,5}[/?])([^\s"]{1,200})@"""
_SECRET_NAME = "[?&;](?:password|passwd|pwd|secret|access_token|api_?key)="
_SECRET = rf"""{_SECRET_NAME}([^\s&;"']+)"""

_DOT = r"(?: ?[.。点] ?| ?[(\[{【] ?(?:dot|\.) ?[)\]}】] ?| dot )"
_HOST = rf"(?:[a-z0-9-]{{1,63}}{_DOT}){{1,4}}(?:com|cn|net|org|edu|gov|tw|hk|io|co|ai|cc|me)\b"
_PUBLIC_HOST = r"(?:qq|163|126|gmail|foxmail|hotmail|outlook|sina|sohu|yahoo)\b"
_AT = r"(?:@|艾特|[(\[{【<_] ?(?:at|@|#) ?[)\]}】>_])"
_AT_HOST = _either(
    r"@(?:[a-z0-9-]{1,63}\.){1,5}(?!png|jpg|js\b)[a-z]{2,}",
    f" ?{_AT} ?(?:{_HOST}|{_PUBLIC_HOST})",
    # Not `C#.net` or `C#asp.net`, and not `a job at booking.com`.
    rf"(?<!\b[cf]) ?# ?(?!(?:asp|ado|vb)\.net){_HOST}",
    f" at (?={_PUBLIC_HOST}|[a-z0-9-]{{1,63}} dot ){_HOST}",
)
_EMAIL = rf"(?<![\w.+-])([\w.+-]++{_AT_HOST})"

_CHINA = rf"(?:(?:\((?:\+|00)?86\)|(?:\+ ?|00)?86){_S}?)"
_NUMERAL = "[0-9零〇一幺二两三四五六七八九壹贰叁肆伍陆柒捌玖①-⑨]"
_NO_PAY_RANGE = r"(?![1-9]\d{0,3}00 ?-{1,2} ?\d{1,4}00(?!\d))"
_MOBILE = _either(
    rf"1[3-9]\d{_S}?\d{{4}}{_S}?\d{{4}}",
    rf"{_NO_PAY_RANGE}1[3-9]\d(?:\d{_S}\d{{3}}{_S}\d{{4}}|\d{_S}\d{{4}}{_S}\d{{3}}|{_S}\d{{3}}{_S}\d{{5}})",
    rf"1{_S}[3-9](?:{_S}\d){{9}}",
    rf"[1一幺壹①][3-9三四五六七八九叁肆伍陆柒捌玖③-⑨]{_NUMERAL}{{9}}",
)
_AREA = r"(?:10|2\d|[3-9]\d\d)"
_LINE = _either(
    rf"(?:{_CHINA}?(?:\(0{_AREA}\)|0{_AREA})|(?:\+|00)86{_S}?\(?{_AREA}\)?|86{_S}{_AREA}){_S}?\d{{3,4}}{_S}?\d{{4}}",
    rf"{_NO_PAY_RANGE}[48]00(?:{_S}?\d{{3}}{_S}?\d{{4}}|{_S}\d{{4}}{_S}\d{{3}})",
    # Taiwan's mobiles and landlines; Taiwan, Hong Kong and Macau by their codes; other countries.
    rf"09\d\d{_S}?\d{{3}}{_S}?\d{{3}}",
    rf"(?:\(0[2-8]\d?\){_S}?|0[2-8]\d?{_S})\d{{3,4}}{_S}?\d{{4}}",
    rf"(?:\((?:\+|00)?(?:886|85[23])\)|(?:\+|00)(?:886|85[23])|(?:886|85[23])-)(?:{_S}?\(?\d\)? ?){{7,9}}\d",
    rf"\+[1-9]\d?[ -]{_NO_PAY_RANGE}(?:\(?\d\)?{_S}?){{7,10}}\d",
)
_EXTENSION = r"(?: ?(?:转|分机|ext\.?|#) ?:?\d{1,6}|-\d{1,5}(?![\d.、])|/\d{7,8}(?!\d))"
_IDENTITY = r"[1-8][0-7]\d{4} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01]) ?\d{3}[\dx]"
# Links, labelled ids and hashes hold runs of digits that are nobody's number.
_NOBODYS = _either(
    r"https?://[a-z0-9.-]++/(?:(?!phone|mobile|tel[=/])[\w/?&=%#.~-])*+",
    r"""(?:编号|单号|代码|(?:job|post|position|职位|岗位)_?id)["':= ]{0,4}[a-z_-]{0,12}\d++""",
    r"\b(?=[a-z]*+\d++[a-z]++\d)(?:[a-z]{1,2}\d++j\d{6,}+|[a-f0-9]{16,}+\b)",
)
# One more digit may follow when it numbers the next item of a list that lost its line breaks.
_NUMBER = (
    rf"{_NOBODYS}|(?<!\d)(?<!\d\d\.(?=0))(?<!\b0\.)"
    rf"({_IDENTITY}|{_CHINA}?{_MOBILE}|{_LINE}{_EXTENSION}{{0,3}})(?!\d(?![.、)]))"
)
_LABEL = _either(
    "电话|手机|座机|传真|热线|致电|电联|拨打|专线|联[系络]方式|身[份分]证字?",
    r"\b(?:tel|telephone|phone|mobile|fax|call|whatsapp)\.?",
)
_LABELLED_NUMBER = (
    rf"{_LABEL}(?:号码?)?{_IS}{_NO_PAY_RANGE}(?!(?:19|20)\d\d[-.]\d\d?[-.])([a-z+]?\d(?:\)?{_S}?\(?\d){{6,17}}x?)"
)

# A bare run of digits counts from further off: after a name (`电话：王小姐62345678`), or after another number.
_NEAR_LABEL = _either(rf"{_LABEL}[^a-z\d\n。;]{{0,8}}", r"(?:联系|微信|qq)[^a-z\d\n。;]{0,8}", r"\*\*\*[ 、,/或]{1,3}")
_DIGITS = r"(?![1-9]\d?0{5}|20[0-3]\d[01]\d[0-3]\d)\d{7,11}(?![\d元万人+])"
_NEARBY_NUMBER = rf"{_NEAR_LABEL}({_DIGITS}(?:[ 、,/或]{{1,3}}{_DIGITS})*)"

_WECHAT = r"(?:[微薇威v] ?信|\b(?:vx|wx|v\.x|weixin|wechat|skype|telegram)(?![a-z_]))"
_QQ = r"(?:\bqq(?![a-z])|扣扣|企鹅)"
_APP = rf"(?:{_WECHAT}|{_QQ}|钉钉|飞书|\b(?:line|whatsapp)(?![a-z_]))"
_ADD = "[加➕+]我? ?[vq微薇威]"
# Words that follow an app's name in a requirement: 微信 SDK, 微信：uniapp.
_TECHNOLOGY = _either(
    r"[a-z-]*(?:sdk|api|app)s?|mini[a-z-]*|oauth[\d.]*|top\d+", "android|html5?|https?|java|native|openid|python"
)
_NO_WORD = r"(?=@|[a-z][a-z-]{0,30}(?:\d\d|_|\d[a-z]))"
# Any word is an id after `微信号` or `加微信`. After the bare name of an app, it must look like one.
_BEFORE_ID = _either(
    rf"{_APP} ?(?:[帐账]?号码?|id(?![a-z])){_IS}",
    rf"(?:加|联系|咨询|私信)我? ?(?:{_WECHAT}|line\b){_IS}",
    rf"(?:{_WECHAT}|(?<![a-z] )\bline|{_ADD})(?:联系|咨询)?[)\]】\"]? ?:{_IS}(?![a-z]+ [a-z]+ [a-z])",
    rf"(?:{_APP}|加我? ?[v微薇威](?![a-z]))(?:公众号|联系|咨询|搜索?)?{_IS}{_NO_WORD}",
    rf"(?:{_WECHAT}|{_QQ}|{_ADD}|\bq(?=[:群号])|钉钉)(?:交流|招聘)?(?:群号?|号|联系|咨询|邮箱)?[)\]】]?{_IS}"
    r"(?=\d{5})(?![1-9]\d{0,2}000[-+人元个粉条以])",
    r"(?=wxid_)|\b(?:t|wa)\.me/|\bid[^a-z\d\n]{0,4}(?=@)",
)
_MESSENGER = rf"{_BEFORE_ID}(?!{_TECHNOLOGY}\b)(@?\w[\w.-]{{3,38}}\w)"

_NEXT_DIGIT = r"(?:[ \t().·_‐-―−-]{0,5}\d)"
# Each rule is a hint in RE2, which holds wherever its pattern could match, and the pattern. The pattern's one group
# is masked; a match without the group is stepped over. Passwords come first: `password@host.com` looks like e-mail.
_RULES = (
    (r"://[^\s/]*:", _PASSWORD),
    (_SECRET_NAME, _SECRET),
    (rf"@|{_AT}|# ?[a-z0-9-]{{1,63}}{_DOT}| at [a-z0-9-]{{1,63}}{_DOT}", _EMAIL),
    (rf"\d{_NEXT_DIGIT}{{10}}|(?:^|\D)(?:0\d|[48]00|\+\d+[ -]){_NEXT_DIGIT}{{7}}|{_NUMERAL}{{11}}", _NUMBER),
    (rf"{_LABEL}\D{{0,7}}\d{_NEXT_DIGIT}{{6}}", _LABELLED_NUMBER),
    (rf"{_NEAR_LABEL}\d{{7}}", _NEARBY_NUMBER),
    (
        rf"(?:[微薇威v] ?信|vx|wx|v\.x|weixin|wechat|skype|telegram|q[q:群号]|扣扣|企鹅|钉钉|飞书|\bline|whatsapp"
        f"|{_ADD})"
        r"(?:[^a-z\n一-鿿]|id|[帐账号码是为联系咨询公众搜索交流招聘群邮箱]){0,14}[\w.-]{5}|wxid_|\.me/|@",
        _MESSENGER,
    ),
)

#: One is found in the folded form of any text that `mask_contacts` changes.
HINTS = tuple(hint for hint, _ in _RULES)
_HINTS = Hints(*HINTS)


@cache
def _pattern(rule: int) -> re.Pattern[str]:
    return re.compile(_RULES[rule][1], re.A)


def mask_contacts(text: str) -> str:
    """The text with `***` for each contact detail, and otherwise unchanged."""
    if hinted := _HINTS.found_in(text):
        folded = fold(text)
        for rule in range(len(_RULES)):
            if rule in hinted and (spans := [found.span(1) for found in _pattern(rule).finditer(folded) if found[1]]):
                text, folded = _masked(text, spans), _masked(folded, spans)
                hinted = _HINTS.found_in(text)
    return text


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return MASK.join(text[start:end] for start, end in zip(starts, ends, strict=True))
