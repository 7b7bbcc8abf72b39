"""The warehouse's side of matching: cheap features over every selected posting, which leave a few to be scored."""

import re
from collections.abc import Iterator
from typing import Any

from skilltide.analyses.selection import Selection
from skilltide.matching.resumes import Resume
from skilltide.matching.vacancies import FIELDS, OPEN_SHARE, Vacancy
from skilltide.matching.words import load_words
from skilltide_core.postings.fields.education import DEGREES
from skilltide_core.warehouse.tables import POSTING_SKILLS, POSTINGS

_TITLE_WORDS = 8


class Market:
    def __init__(self, selection: Selection, resume: Resume) -> None:
        self._selection, self._resume, self._snapshot = selection, resume, selection.snapshot
        self._mentions = _hard_skills(selection)
        self._held = self._snapshot.one_of("skill", sorted(resume.skills))
        counted = f"SELECT posting_id, count(*) AS asked, count_if({self._held}) AS held FROM {self._mentions}"
        self._overlap = self._snapshot.keep(f"{counted} GROUP BY 1 HAVING held > 0")

    def nearest(self, limit: int | None) -> Iterator[Vacancy]:
        postings = f"(SELECT *, lower(title) AS lowered FROM {self._selection.postings()})"
        rough = f"""SELECT posting_id FROM {postings} LEFT JOIN {self._overlap} USING (posting_id)
                    ORDER BY {self._rough_score()} DESC, posting_id"""
        return _vacancies(self._selection, self._snapshot.keep(f"{rough} LIMIT {limit}" if limit else rough))

    def one_skill_short(self) -> dict[str, int]:
        """For each skill that the résumé lacks, the postings that it alone would open."""
        short = f"""SELECT posting_id FROM {self._overlap} SEMI JOIN {self._selection.postings()} USING (posting_id)
                    WHERE held < {OPEN_SHARE} * asked AND held + 1 >= {OPEN_SHARE} * asked"""
        lacking = f"FROM {self._mentions} SEMI JOIN ({short}) USING (posting_id) WHERE NOT ({self._held})"
        return dict(self._snapshot.rows(f"SELECT skill, count(*) {lacking} GROUP BY 1"))

    def _rough_score(self) -> str:
        """A guess at the score's logit from columns alone. It picks what is scored, and is no part of any score."""
        resume, career, bind = self._resume, self._resume.career, self._snapshot.bind
        terms = ["coalesce(4 * held / (asked + 2) + 0.6 * ln(1 + held), 0)"]
        said = (f"{weight:.3f} * contains(lowered, {bind(word)})::INT" for word, weight in _title_words(resume))
        terms.append(f"least(coalesce({' + '.join(said) or 0}, 0), 3)")
        words = load_words()
        likely = zip(words.occupation_names, words.gist(resume.headline, resume.words).occupations, strict=True)
        cases = " ".join(f"WHEN {bind(name)} THEN {1.5 * root:.3f}" for name, root in likely if root > 0.15)
        terms.append(f"CASE occupation {cases} ELSE 0 END")
        if career.years is not None:
            terms.append("0.6 * (coalesce(experience_years, 0) = 0)::INT")
            gap = f"ln((coalesce(experience_years, 1) + 1.5) / {career.years + 1.5})"
            terms.append(f"-2.5 * greatest({gap}, 0) - greatest(-{gap} - 1, 0)")
        if career.education:
            higher = self._snapshot.one_of("education", DEGREES[DEGREES.index(career.education) + 1 :])
            terms.append(f"-1.5 * coalesce({higher}, false)::INT")
        if resume.wanted_cities:
            elsewhere = f"len(cities) > 0 AND NOT list_has_any(cities, {bind(list(resume.wanted_cities))})"
            terms.append(f"-0.7 * coalesce({elsewhere}, false)::INT")
        return " + ".join(terms)


def stored_vacancy(selection: Selection, posting_id: str) -> Iterator[Vacancy]:
    """The posting with that id, or for a repost, its original."""
    snapshot = selection.snapshot
    found = f"FROM {snapshot.table(POSTINGS)} WHERE posting_id = {snapshot.bind(posting_id)}"
    return _vacancies(selection, snapshot.keep(f"SELECT coalesce(duplicate_of, posting_id) AS posting_id {found}"))


def _hard_skills(selection: Selection) -> str:
    return f"(FROM {selection.table(POSTING_SKILLS)} WHERE type != 'soft')"


def _title_words(resume: Resume) -> list[tuple[str, float]]:
    """The words that best sum the résumé up, weighted so that the best one alone is worth 2."""
    words = load_words()
    numbers = resume.headline.words
    telling = words.directions(numbers) @ (resume.headline.vector + resume.words.vector) * words.steps[numbers] ** 0.5
    best = sorted(zip(telling.tolist(), numbers.tolist(), strict=True), reverse=True)[:_TITLE_WORDS]
    spelt = list(words.numbers)
    return [(spelt[n], 2 * value / best[0][0]) for value, n in best if value > 0 and not re.fullmatch(".", spelt[n])]


def _vacancies(selection: Selection, chosen: str) -> Iterator[Vacancy]:
    """In no set order."""
    snapshot, is_chosen = selection.snapshot, f"posting_id IN (FROM {chosen})"
    listed = f"SELECT posting_id, list(skill) FROM {_hard_skills(selection)} WHERE {is_chosen} GROUP BY 1"
    skills, columns = dict(snapshot.rows(listed)), ", ".join(("posting_id", "inherited", *FIELDS))
    for key, inherited, *values in snapshot.few_rows(list(snapshot.files(POSTINGS)), columns, is_chosen):
        yield Vacancy(key, _own(values, inherited or ()), skills.get(key, ()))


def _own(values: list[Any], inherited: list[str] | tuple[()]) -> dict[str, Any]:
    """Without what the posting took from its reposts, since a score depends on no other posting."""
    taken = {*inherited, *(f"{field}_{end}" for field in inherited for end in ("min", "max"))}
    return {name: None if name in taken else value for name, value in zip(FIELDS, values, strict=True)}
