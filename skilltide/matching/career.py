"""Degree, years of work and job titles, from a résumé's lines."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from skilltide.matching.terms import any_of
from skilltide_core.postings.fields.cells import with_digits
from skilltide_core.postings.fields.education import DEGREES, parse_education
from skilltide_core.postings.fields.experience import MOST_YEARS

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY = (
    rf"(?:({'|'.join(_MONTHS)})[a-z]{{0,6}}\.? |(\d\d?)/)?((?:19|20)\d\d|(?<![\d.])[012]\d(?=[.年](?:0\d|1[012]|\d月)))"
    r"(?: ?[./年-] ?(1[012]|0?[1-9])(?!\d)(?: ?月|[./-]\d\d(?![\d.]))?| ?年)?"
)
#: Only a span counts as time worked. A date alone may be a birthday.
SPAN = re.compile(
    rf"(?<!\d){_DAY} ?(?:(?:[-–—~至到]{{1,3}}|to) ?{_DAY}(?!\d)"
    r"|[-–—~ ]{0,4}(?:to )?(?:[至迄到]?今|[至到]?现在|present|now|current)|起)",
    re.I,
)
_YEARS = r"(?<![\d.])(?<!近)([1-9]\d?(?:\.\d)?) ?(?:\+|多|余)? ?"
_STATED_YEARS = re.compile(
    rf"{_YEARS}年[^,;。|\n\d]{{0,14}}?经[验历]|(?:{any_of('years_label')}:?|(?:工作|从业|(?:做|干|从事)[^,;。|\n\d]{{1,10}}))"
    rf"[了已近约 ]{{0,2}}{_YEARS}(?:年|years?)|{any_of('years_label')}:{_YEARS}(?![\d./-])"
    rf"|{_YEARS}(?:years?|yrs?)[a-z' ]{{0,30}}experience|(?:^|[ ,|]){_YEARS}年(?=[ ,|]|$|[a-z])",
    re.I | re.M,
)
_GRADUATED = re.compile(
    r"(?<!\d)(\d\d(?:\d\d)?) ?(?:届|年(?:\d\d?月)?(?:(?:本科|硕士|大专)?毕业|(?:开始|参加)工作))"
    r"|(?:毕业|参加工作)(?:时间|年份)?:(\d{4})"
)
_OF_LIFE = re.compile("住在|居住|定居|生活在|长大|成长于|(?i:liv(?:ed|ing) in)")
_SCHOOL = re.compile(r"大学|学院|学校|中学|[一二三]中|技校|在读|university|college|school", re.I)
_OF_STUDY = re.compile(r"学历|学位|毕业|教育|专业|degree|education", re.I)
_NOT_OWN_DEGREE = re.compile(
    r"大学|研究所|(?:指导|辅导|招聘|招募|面向|协助|带领|对接|报考|备考|引进).*|(?<![a-z])b[as](?![a-z])", re.I
)
_BESIDE_WORK = re.compile("在职|自考|成人|函授|非全|夜大|电大|开放大学|网络教育|(?i:mba)")
_INTERN = re.compile(r"实习|intern(?:ship)?\b", re.I)
_STUDYING = re.compile(r"在读|在校生|应届(?!生招|招)|大[三四](?:学生|\b)|研[一二三]\b")
_TITLE = re.compile(rf"{any_of('title_ending')}(?:岗|岗位)?$")
_DUTY = re.compile(
    "^实习$|负责(?!人)|参与|完成|熟悉|熟练|掌握|使用|进行|协助|主导|通过|证书|资格|[一二三四]级|党员|团员"
)
_LONGEST_TITLE = 30


class Career(NamedTuple):
    #: The highest, finished or not.
    education: str | None
    years: float | None
    student: bool
    #: The latest first.
    titles: list[str]


class _Period(NamedTuple):
    months: range
    #: Its line, with the next if that holds only dates.
    entry: str
    study: bool


def read_career(lines: list[str], today: date) -> Career:
    now, text = today.year * 12 + today.month - 1, with_digits("\n".join(lines))
    periods = sorted(_periods(lines, now), key=lambda period: -period.months.stop)
    studies, jobs = ([period for period in periods if period.study is kind] for kind in (True, False))
    at_school = {month for period in studies if not _BESIDE_WORK.search(period.entry) for month in period.months}
    worked = {month for job in jobs if not _INTERN.search(job.entry) for month in job.months if month < now}
    stated = [float(next(filter(None, found))) for found in _STATED_YEARS.findall(text)]
    known = [years for years in stated if years <= MOST_YEARS] + [len(worked - at_school) / 12] * bool(jobs)
    left = [_month(None, None, "".join(year), None) for year in _GRADUATED.findall(text)] or sorted(at_school)[-1:]
    years = max(known) if known else min(max((now - max(left)) / 12, 0), MOST_YEARS) if left else None
    student = max([*left, *at_school], default=0) >= now or (bool(_STUDYING.search(text)) and (years or 0) < 1)
    headings = [period.entry for period in jobs] + lines[:2]
    titles = list(dict.fromkeys(title for heading in headings for title in titles_in(heading)))
    return Career(_degree(lines), 0.0 if student and not known else years and round(years, 1), student, titles)


def titles_in(line: str) -> list[str]:
    """`Java 开发工程师` and `Data Analyst` are each one title."""
    phrases = re.split(
        r"[,;。|:()【】、·]|(?<![A-Za-z+#]) |(?<!主)担?任职?(?=..)|一名|我是|想?继?续?做|[想寻]找", SPAN.sub("|", line)
    )
    phrases = [phrase.strip(" -—/") for phrase in phrases]
    return [p for p in phrases if len(p) <= _LONGEST_TITLE and _TITLE.search(p) and not _DUTY.search(p)]


def _periods(lines: list[str], now: int) -> Iterator[_Period]:
    for number, line in enumerate(lines):
        spans = list(SPAN.finditer(line))
        for index, span in enumerate(spans):
            first, last = _month(*span.groups()[:4]), _month(*span.groups()[4:]) if span[7] else now + 1
            # With several on a line, each has the text that follows it, or else the text before it.
            before = line[spans[index - 1].end() if index else 0 : span.start()]
            after = line[span.end() : spans[index + 1].start() if index + 1 < len(spans) else None]
            entry = f"{before[-60:]}|{after[:60]}" if len(spans) == 1 else (after if _says(after) else before)[:60]
            entry = entry if _says(entry) else "|".join(lines[number + 1 : number + 3])[:60]
            if not (_is_study(entry) or titles_in(entry)) and len(following := "".join(lines[number + 1 :][:1])) < 25:
                entry += "" if SPAN.search(following) else f"|{following}"
            if 0 <= last - first <= 12 * MOST_YEARS and not _OF_LIFE.search(after[:8]):
                # 本科 may stand on one line with the present job.
                study = _is_study(entry) and bool(span[7] or _SCHOOL.search(entry))
                yield _Period(range(first, last), entry, study)


def _says(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}", re.sub("时间|个月", "", text)))


def _month(name: str | None, before: str | None, year: str, after: str | None) -> int:
    month = _MONTHS.index(name.lower()) + 1 if name else int(before or after or 7)
    return (int(year) + 2000 * (len(year) == 2)) * 12 + month - 1


def _is_study(entry: str) -> bool:
    """Whether it names a degree, or a school with no job there."""
    named = _named_degree(entry)
    jobs = [title for title in titles_in(entry) if not named or re.search("[师员理管任]$", title)]
    return bool((named or _SCHOOL.search(entry)) and not jobs)


def _named_degree(phrase: str) -> str | None:
    return parse_education(re.sub(r"(?<=[A-Za-z])\.", "", _NOT_OWN_DEGREE.sub("", phrase)))


def _degree(lines: list[str]) -> str | None:
    """A degree named in passing counts only if no line about the writer's studies names one."""
    studies = [line for line in lines if _SCHOOL.search(line) or _OF_STUDY.search(line) or len(line) < 40]
    for some in (studies, lines):
        phrases = (phrase for line in some for phrase in re.split(r"[,;。|、/()]|(?<![A-Za-z]) ", line))
        if named := set(map(_named_degree, phrases)) & set(DEGREES[1:]):
            return max(map(str, named), key=DEGREES.index)
    return None
