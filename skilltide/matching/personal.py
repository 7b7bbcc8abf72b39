"""Takes name, sex, age, marital status, ethnicity, birthplace and contact details out of a résumé.

This is the first of two barriers. The second is that a score reads only job words, skills, degrees, spans of dates
and stated wishes, so a name or a place that is missed here still has nothing to act on.
"""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

import rjieba

from skilltide.matching.terms import HAN, any_of
from skilltide_core.folding import fold
from skilltide_core.postings.fields.gazetteer import Kind, mentions

#: Stands where something was taken out.
GAP = "\0"

_START, _END = r"(?<![^\W_])", r"(?![^\W_])"
_EDGE = r"\s,;。|!?\0"
_OPENS, _CLOSES = rf"(?<![^{_EDGE}/·•(\[【:—-])", rf"(?![^{_EDGE}/·•()\]】—-])"
_NUMBER = r"(?:\d{1,4}|[〇零一二两三四五六七八九十廿]{1,4})"
_DATE = rf"{_NUMBER}(?: ?[年./-] ?{_NUMBER}){{0,2}}(?: ?月(?:{_NUMBER}[日号])?| ?[年日])?"
_LATIN_NAME = r"[A-Z][A-Za-z'-]{0,20}(?:\.? [A-Z][A-Za-z'-]{0,20}){0,2}(?![^\W_]|:)"
_HAN_NAME = rf"(?!本人|我是)(?:{HAN}{{1,6}}(?:[·•]{HAN}{{1,6}}?){{1,3}}|{any_of('surname')}{HAN}{{1,2}}?)"
_ALSO_CALLED = rf"(?: ?\([A-Za-z .]{{1,40}}\)| {_LATIN_NAME}(?= ?(?:[,;。|/(\0]|$)))?"
_OWN_LABEL = any_of("name_label", "personal_label")
_LABEL = any_of("name_label", "personal_label", "contact_label")
_WISH = any_of("title_label", "city_label", "pay_label", "years_label", "other_label")
_VALUE = rf"(?:{_LATIN_NAME}(?:, ?{_LATIN_NAME})?|(?:(?!{_WISH}:|{_LABEL}:)[^{_EDGE}]){{0,40}}){_ALSO_CALLED}"
_PREDICATE = (
    r"是|的简历|的个人|今年|现年|现任|目前|曾|毕业|拥有|具有|具备|[有于在自]\d"
    "|负责(?!人)|从事|担任|熟悉|擅长|精通|主导"
)

_STATED = re.compile(
    "|".join(
        (
            r"(?<![A-Za-z0-9_.+-])[A-Za-z0-9_.+-]+@[A-Za-z0-9.-]+",
            r"(?:https?://|www\.|(?:github|gitee|linkedin)\.com)[!-{]*",
            rf"{any_of('contact_label')}:[\dA-Za-z_.@+-]{{0,60}}",
            rf"{_OWN_LABEL}:{_VALUE}",
            rf"{_OPENS}{_OWN_LABEL}(?<={HAN}) (?!{_LABEL}|{_WISH}){_VALUE}",
            rf"(?:我的?|本人)?(?:籍贯|祖籍|原籍|老家|家乡|故乡|出生地|户[籍口](?:所在地|[在是为])){_VALUE}",
            rf"(?:我叫|本人叫|名叫|我?的?名字[是叫]|{_OPENS}(?:我的|本人)?姓名[是为]?|英文名[是叫]?) ?"
            rf"(?:{_LATIN_NAME}|(?:{HAN}|·){{2,12}}?(?={_PREDICATE}|{_END})){_ALSO_CALLED}",
            rf"(?:[Mm]y name is|{_START}(?:Mr|Mrs|Ms|Miss)\.?) {_LATIN_NAME}",
            rf"(?:{_DATE} ?)?(?:出生(?!产)|(?<![产发诞派衍学])生(?=[于在]))[于在自]?(?: ?{_DATE})?的?"
            rf"(?:[^{_EDGE}]{{1,15}}{_CLOSES})?",
            rf"(?<![\d.]){_DATE}(?<=[年月日]) ?(?:生人?|的){_END}",
            rf"(?i:(?:born|raised|grew up) (?:in|on)|originally from|native of|(?<=am )from)"
            rf"(?: [\w-]+)(?:,? {_LATIN_NAME})?",
            rf"(?:今年|现年|年龄)?(?<!\d){_NUMBER} ?[多周虚]?岁(?:半|出头)?的?",
            rf"(?:今年|现年|年龄)[是为 ]?{_NUMBER}{_END}",
            r"(?<!\d)\d[05]后的?|属[鼠牛虎兔龙蛇马羊猴鸡狗猪]",
            r"(?i:(?<!\d)\d\d[ -](?:years?|yrs?)[ -]old|\baged? \d\d)",
            rf"(?:目前|至今|尚)?{any_of('marital')}的?|{_OPENS}(?i:single){_CLOSES}",
            rf"(?:育有?|{_OPENS}[有无])[一两二三\d]?个?(?:孩子?|小孩|子女|儿子|女儿|[子女儿娃])(?:[一两][子女儿])?{_END}",
            r"(?:[一两二三]个?孩子?的?)(?:妈妈|爸爸|母亲|父亲)",
            rf"(?:民族[是为]?)?{any_of('ethnic_group')}族(?!自治)人?的?|{_OPENS}(?!保安)(?:民族)?{any_of('ethnic_group')}{_CLOSES}",
            r"(?:性别[是为]?)?[男女](?:孩子|[性士生孩子人])?(?![装鞋包科])的?|先生|小姐|[♂♀]",
            r"(?i:\b(?:male|female|man|woman|he|she|his|her|him)\b)|(?<!其)[他她](?![人们])的?",
        )
    )
)
_NATIVE = re.compile(
    rf"{HAN}{{0,6}}?(?:(?<!负责|机器|合伙|主持|创始|经纪|代理)人[士氏]?{_END}|(?<![书学])籍的?|户[口籍])|长大|土生土长"
)
_DIVISION = re.compile(rf"(?:{HAN}{{0,8}}?自治[区州县旗]|省|市(?!场)|{HAN}{{1,3}}?[县镇乡村旗](?![^\W人]))?")
_FROM = re.compile("(?:来自于?|家在|家住|现居住?于?)$")
_BARE_NAME = re.compile(
    rf"(?:{_OPENS}|(?P<introduced>(?<=我是)|(?<=本人)))(?P<name>{_HAN_NAME})"
    rf"(?:(?P<subject>(?=[男女\0]|{_PREDICATE}|个人简历|简历))|(?=\d)|{_CLOSES}{_ALSO_CALLED})"
    rf"|{_START}(?P<latin>[A-Z][A-Za-z]{{1,20}} (?=[A-Z]){any_of('latin_surname')}"
    rf"|(?=[A-Z]){any_of('latin_surname')},? [A-Z][A-Za-z]{{1,20}}){_END}"
)
_OPENING_NAME = re.compile(
    rf"^(?:\W|{any_of('heading')})*+(?:I am |I'm )?"
    rf"(?P<name>{_LATIN_NAME}(?= ?(?:[,;。|/(\0—-]|$)| is | has )|{HAN}{{2,4}}{_CLOSES}){_ALSO_CALLED}"
)
_HEADING = re.compile(rf"{_OPENS}的?{any_of('heading')}{_CLOSES}")
_OF_WORK = re.compile(
    rf"{any_of('title_ending')}$|^(?:{_WISH}|高中|应届生?|高级|高职|高工|全栈|全职|项目|本人)$|本科|大专|中专|硕士|博士|[初高]中.|学历|经验"
)


def is_personal(word: str) -> bool:
    """Whether a word may not be in the vocabulary."""
    return bool(
        _STATED.fullmatch(word)
        or re.fullmatch(rf"{_OWN_LABEL}|{any_of('latin_surname', 'heading')}|.*(?:妈|爸|母亲|父亲)", word)
        or next(place_runs(word), None) == (0, len(word))
    )


def without_personal(lines: list[str], is_skill: Callable[[str], bool]) -> Iterator[str]:
    """The lines, with `GAP` for whatever says who the writer is. `is_skill` tells 高并发 from a name."""

    def bare(found: re.Match[str]) -> str:
        name = found["name"] or found["latin"]
        alone = found["subject"] is None and found["introduced"] is None
        of_work = _OF_WORK.search(name) or (alone and any(map(is_skill, re.split("[·•]", name))))
        return found[0] if of_work else GAP

    opening = True
    for line in lines:
        line = _without_birthplace(_STATED.sub(GAP, line))
        # A résumé opens with the name, even one that is also a word or a skill: 高峰, Ruby.
        if opening and (found := _OPENING_NAME.match(line)) and not _OF_WORK.search(found["name"]):
            line = GAP + line[found.end() :]
        line = _HEADING.sub(GAP, _BARE_NAME.sub(bare, line))
        opening = opening and not re.search(r"[^\W\d_]", line)
        yield line


def place_runs(text: str) -> Iterator[tuple[int, int]]:
    """Where places are named. 湖南长沙 is one run."""
    start = end = 0
    word_starts = set(accumulate(map(len, rjieba.cut(text, False)), initial=0))
    for mention in mentions(fold(text)):
        if mention.start > end or not end:
            if mention.name.kind is Kind.STEM or mention.start not in word_starts:  # 望城 is not in 期望城市.
                continue
            if end:
                yield start, end
            start = mention.start
        end = max(end, _DIVISION.match(text, mention.end).end())  # type: ignore[union-attr]
    if end:
        yield start, end


def _without_birthplace(line: str) -> str:
    """湖南长沙人, 来自湖南 and the like."""
    kept, done = [], 0
    for start, end in place_runs(line):
        before, after = _FROM.search(line, max(start - 4, 0), start), _NATIVE.match(line, end)
        if before or after:
            kept += [line[done : before.start() if before else start], GAP]
            done = max(done, after.end() if after else end)
    return "".join(kept) + line[done:]
