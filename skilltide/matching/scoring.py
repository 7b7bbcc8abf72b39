"""The score of one résumé against one posting: a logistic function of the features here, weighted by a table."""

import math
import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from skilltide.matching.resumes import Reader, Resume
from skilltide.matching.terms import DATA, read_lists
from skilltide.matching.vacancies import Vacancy, read_demands
from skilltide.matching.words import load_words
from skilltide_core.postings.fields.education import DEGREES

WEIGHTS = DATA / "weights.csv"
_HEAD = re.compile("总监|总经理|负责人|专家|架构师|首席|部长|(?i:director|head of|principal|architect)")
_SENIOR = re.compile("高级|资深|主管|组长|店长|主任|(?<!产品)(?<!客户)(?<!销售)(?<!理财)经理(?!助理)|(?i:senior|lead)")
_JUNIOR = re.compile("助理|初级|学徒|文员|前台|(?i:junior|assistant)")
#: Two words whose directions agree by less than this have nothing to do with each other.
_UNRELATED = 0.3


@cache
def load_weights() -> dict[str, float]:
    return {feature: float(weight) for feature, (weight,) in read_lists(WEIGHTS.stem).items()}


@dataclass(frozen=True)
class Match:
    vacancy: Vacancy
    score: float
    matched: list[str]
    missing: list[str]


class Scorer:
    """Scores postings for one résumé. No posting's score depends on another's."""

    def __init__(self, resume: Resume, reader: Reader) -> None:
        self._resume, self._reader, self._words = resume, reader, load_words()
        self._own = self._words.directions(resume.words.words)
        self._gist = self._words.gist(resume.headline, resume.words)
        self._held = np.zeros(len(self._words.idf))
        self._held[resume.words.words] = 1
        self._length = np.linalg.norm(self._words.idf[resume.words.words])
        #: For each word met so far, how near the résumé's nearest word is.
        self._nearness = np.full(len(self._words.idf), np.nan)

    def match(self, vacancy: Vacancy) -> Match:
        weights, asked = load_weights(), set(vacancy.skills)
        logit = sum(weights[name] * value for name, value in self.features(vacancy).items())
        matched, missing = sorted(asked & self._resume.skills), sorted(asked - self._resume.skills)
        return Match(vacancy, round(1 / (1 + math.exp(-logit)), 4), matched, missing)

    def features(self, vacancy: Vacancy) -> dict[str, float]:
        return {"constant": 1} | self._wording(vacancy) | self._skills(vacancy) | self._standing(vacancy)

    def _wording(self, vacancy: Vacancy) -> dict[str, float]:
        words, fields = self._words, vacancy.fields
        title, text = (words.bag(fields[name] or "") for name in ("title", "description"))
        title, text = title if len(title.words) else text, text if len(text.words) else title
        idf, gist = words.idf[text.words], words.gist(title, text)
        return {
            "same_direction": self._gist.direction @ gist.direction,
            "same_core": self._gist.core @ gist.core,
            "same_occupation": self._gist.occupations @ gist.occupations,
            "shared_words": math.sqrt(idf**2 @ self._held[text.words] / (self._length * np.linalg.norm(idf) or 1)),
            "title_covered": self._covered(title.words),
            "text_covered": self._covered(text.words),
        }

    def _covered(self, words: np.ndarray) -> float:
        """The share of these words that the résumé has, or has one near to. A word weighs by what it says of a job."""
        if len(new := words[np.isnan(self._nearness[words])]):
            nearest = (self._words.directions(new) @ self._own.T).max(1)
            self._nearness[new] = np.maximum(nearest - _UNRELATED, 0) / (1 - _UNRELATED)
        weights = self._words.steps[words]
        return float(weights @ self._nearness[words] / (weights.sum() or 1))

    def _skills(self, vacancy: Vacancy) -> dict[str, float]:
        """Only skills in the table count: the type of any other term depends on where it was tagged."""
        asked = {skill for name in vacancy.skills if (skill := self._reader.listed(name))}
        missing = [skill for skill in asked if skill.name not in self._resume.skills]
        held = len(asked) - len(missing)
        return {
            "skills_covered": held / (len(asked) + 2),
            "skills_held": math.log1p(held),
            "tools_missing": math.log1p(sum(skill.type == "tool" for skill in missing)),
        }

    def _standing(self, vacancy: Vacancy) -> dict[str, float]:
        """What the résumé does not state costs nothing. Where a posting states no years, its title suggests them."""
        resume, career, fields = self._resume, self._resume.career, vacancy.fields
        demands, title = read_demands(fields), fields["title"] or ""
        years, rank = career.years, _rank(title)
        usual = 0 if demands.takes_students else (0, 1, 3, 6)[rank]
        asked = usual if demands.years is None else demands.years
        gap = 0 if years is None else math.log((asked + 1.5) / (years + 1.5))
        degrees = [DEGREES.index(degree) for degree in (demands.education, career.education) if degree]
        own_rank = max(_rank(career.titles[0]) if career.titles else 1, 2 if (years or 0) >= 5 else 0)
        cities, most_pay = fields["cities"], fields["salary_max"]
        return {
            "open_to_beginners": not demands.years,
            "years_short": max(gap, 0),
            "years_over": max(-gap - 1, 0),
            "degree_short": min(max(degrees[0] - degrees[1], 0), 2) if len(degrees) == 2 else 0,
            "rank_short": max(rank - max(own_rank, 1), 0),
            "rank_over": max(own_rank - rank - 1, 0),
            "not_a_student": demands.for_students and not career.student and min((years or 0) / 2, 1),
            "still_a_student": career.student and not demands.takes_students,
            "other_city": bool(resume.wanted_cities and cities and set(cities).isdisjoint(resume.wanted_cities)),
            "pay_short": min(max(2 * (1 - most_pay / resume.wanted_pay), 0), 1)
            if most_pay and resume.wanted_pay
            else 0,
        }


def _rank(title: str) -> int:
    """0 for a junior, 1 for most, 2 for a senior or a manager, and 3 for a head or an expert."""
    return 0 if _JUNIOR.search(title) else 3 if _HEAD.search(title) else 2 if _SENIOR.search(title) else 1
