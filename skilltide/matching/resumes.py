"""All that a score may know of a résumé."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

from ner.skills import Skill, SkillNames, fold_term
from ner.skills.table import read_data
from skilltide.extraction import Extractor
from skilltide.matching.career import SPAN, Career, read_career, titles_in
from skilltide.matching.layout import plain_lines
from skilltide.matching.personal import GAP, place_runs, without_personal
from skilltide.matching.terms import HAN, any_of, read_lists
from skilltide.matching.words import Bag, load_words
from skilltide_core.errors import SkilltideError
from skilltide_core.folding import fold
from skilltide_core.postings.fields.places import parse_place
from skilltide_core.postings.fields.salary import parse_salary
from skilltide_core.settings import Settings

MOST_CHARACTERS = 50_000
_UNTIL_NEXT_LABEL = rf"((?:(?![ ,|]{HAN}{{2,6}}:)[^{GAP}。;]){{1,80}})"
_WANTED_JOB = re.compile(rf"(?:{any_of('title_label')}[:】 ]|想找|[希期]望(?:从事|应聘)|应聘)\W?{_UNTIL_NEXT_LABEL}")
_WANTED_CITY = re.compile(rf"(?:{any_of('city_label')}[:是为 ]?|(?:[希期]望|想|打算|意向)[在去到留]{{0,2}})")
_WANTED_PAY = re.compile(rf"{any_of('pay_label')}[^,;。|{GAP}]{{1,24}}|期望 ?\d[^,;。|{GAP}]{{1,16}}")
_BARE_PAY = re.compile(r"(?<![\d.])\d[\d.]{0,5} ?[kK千万]?(?: ?[-~] ?[\d.]{1,6})? ?[kK千万](?:/[月年])?")
_BETWEEN_CITIES = re.compile("[、/或和及,]|或者| ")
_CLAUSE_END = re.compile(r"[,;。|!?]")


@dataclass(frozen=True, repr=False, eq=False)
class Resume:
    """It has no repr, so that no log or traceback can show it."""

    skills: frozenset[str]
    career: Career
    wanted_titles: list[str]
    wanted_cities: tuple[str, ...]
    #: The least, in yuan a month.
    wanted_pay: float | None
    words: Bag
    #: The words of the job wanted and the latest job.
    headline: Bag


class Reader:
    """Reads résumés, and postings' skills, with the tagger and the skill names that the settings ask for."""

    def __init__(self, settings: Settings, today: date | None = None, names: SkillNames | None = None) -> None:
        self.extractor = Extractor(settings, names)
        self.names = self.extractor.names
        self._today = today or date.today()

    def listed(self, name: str) -> Skill | None:
        """The skill, if it is in the table."""
        skill = self.names.resolve(name)
        return skill if skill and skill.type else None

    def resume(self, text: str, name: str = "The résumé") -> Resume:
        if len(text) > MOST_CHARACTERS:
            raise SkilltideError(f"{name} has over {MOST_CHARACTERS:,} characters, which is the limit for a résumé.")
        if not text.strip():
            raise SkilltideError(f"{name} is empty.")
        marked = list(without_personal(plain_lines(text), lambda word: bool(self.listed(word))))
        lines = list(filter(None, map(_tidy, marked)))
        words, body = load_words(), "\n".join(lines)
        if not len((bag := words.bag(body)).words):
            raise SkilltideError(f"{name} says nothing of work, study or skills that can be read.")
        wishes = [found[1] for line in marked for found in _WANTED_JOB.finditer(line)]
        wanted = [title for wish in map(_tidy, wishes) for title in titles_in(wish) or wish.split(",")[:1] if title]
        career = read_career(lines, self._today)
        headline = words.bag(" ".join([*wanted, *career.titles[:1]]))
        wishes_marked = _cities(marked, wishes), _pay(marked, wishes)
        return Resume(self._skills(body), career, wanted, *wishes_marked, bag, headline if len(headline.words) else bag)

    def _skills(self, text: str) -> frozenset[str]:
        """The tagger learnt from postings, so a skill that a résumé names outright counts even if it is not tagged."""
        folded = fold(text)
        named = (
            self.listed(name)
            for name in _table_names()
            if name in folded and (not name.isascii() or re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", folded))
        )
        skills = {mention["skill"] for mention in self.extractor.skills([text])[0]}
        skills |= {skill.name for skill in named if skill}
        shown = skills | {skill.category for skill in map(self.listed, skills) if skill}
        # Whoever knows MySQL is not missing 数据库.
        implied = (self.listed(name) for name, signs in read_lists("implied").items() if shown.intersection(signs))
        return frozenset((*skills, *(skill.name for skill in implied if skill)))


@cache
def _table_names() -> list[str]:
    names = fold("\n".join(row[0] for row in read_data("skills_*.csv"))).split("\n")
    return [name for name in names if len(name) > (2 if name.isalpha() and name.isascii() else 1)]


def _tidy(line: str) -> str:
    """The same however many personal details stood in it: no gap, stray separator, place or bare number stays."""
    clauses = []
    for clause in _CLAUSE_END.split(re.sub(f"[/·•(]? ?{GAP}[ {GAP}]*[)/·•]?", _closed, line)):
        for start, end in reversed(list(place_runs(clause))):
            clause = clause[:start] + clause[end:]
        kept = clause.split() if SPAN.search(clause) else filter(_says_something, clause.split())
        clauses.append(" ".join(kept).strip(" /·•-—"))
    return ",".join(filter(None, clauses))


def _closed(gap: re.Match[str]) -> str:
    return " " if gap[0].strip(GAP) else ""


def _says_something(token: str) -> bool:
    return bool(re.search(r"[^\W\d年月日省市县区]", token) or re.fullmatch(r"[1-3]?\d\+?年?", token))


def _cities(lines: list[str], wishes: list[str]) -> tuple[str, ...]:
    """Only a place that is said to be wanted. Any other may be a birthplace."""
    named = [_places(line[cue.end() :][:60], 0) for line in lines for cue in _WANTED_CITY.finditer(line)]
    if not any(named):
        named = [_places(wish, run[0]) for wish in wishes if (run := next(place_runs(wish), None))]
    return tuple(dict.fromkeys(city for cities in named for city in cities))


def _places(text: str, at: int) -> list[str]:
    """The list of places that begins there. After a comma or a space, 湖南长沙 is not one more of them."""
    cities: list[str] = []
    for start, end in place_runs(text):
        between, place = text[at:start], parse_place(text[start:end])
        if not place or not (_BETWEEN_CITIES.fullmatch(between) if cities else start == at):
            break
        if cities and between in (" ", ",") and not fold_term(text[start:end]).startswith(place.cities):
            break
        cities, at = [*cities, *place.cities], end
    return cities


def _pay(lines: list[str], wishes: list[str]) -> float | None:
    typed = [found[0] for line in lines for found in _WANTED_PAY.finditer(line)]
    typed += [found[0] for wish in wishes for found in _BARE_PAY.finditer(wish)]
    return next((salary.low or salary.high for salary in map(parse_salary, typed) if salary), None)
