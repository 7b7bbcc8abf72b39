"""Postings ranked for a résumé, and résumés ranked for a posting."""

import heapq
import logging
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skilltide.analyses.answer import Answer, row_limit
from skilltide.matching.resumes import Reader, Resume
from skilltide.matching.scoring import Match, Scorer
from skilltide.matching.sources import documents
from skilltide.matching.vacancies import OPEN_SHARE, Vacancy, file_vacancies, tagged
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.record import ReadOptions
from skilltide_core.settings import load_settings

if TYPE_CHECKING:
    from skilltide.analyses.selection import Selection
    from skilltide.matching.market import Market

log = logging.getLogger("skilltide")

Location = str | os.PathLike[str]

TOP = 20
#: Postings of the warehouse that are scored in full: this many, and two more for each one asked for.
SHORTLIST = 300
_NO_FILTERS = ("skill_aliases", "warehouse")
_MATCH = {"id": str, "score": float, "matched": list, "missing": list}
_POSTING = {"title": str, "company": str, "city": str, "salary_min": float, "salary_max": float, "url": str}
_CAREER = {"education": str, "experience_years": float}
_WISHES = {"titles": list, "wanted_cities": list, "wanted_pay": float, "skills": list}


class Matcher:
    """Matches against the postings of a file, or else against those of the warehouse that pass the filters."""

    def __init__(
        self, file: Location | None, options: ReadOptions, model: Location | None = None, **filters: Any
    ) -> None:
        self._file, self._options, self._filters = Path(file) if file else None, options, filters
        #: The encoding named is that of the file of postings, if there is one.
        self._encoding = None if file else options.encoding
        given = [name for name, value in filters.items() if value and name not in _NO_FILTERS]
        if file and given:
            raise SkilltideError(
                f"The filter {given[0]} selects postings of the warehouse, not of a file.",
                "Leave it out, or load the file with `skilltide run`.",
            )
        settings = load_settings(model=model, **{name: filters.get(name) for name in _NO_FILTERS})
        names = None
        if not file and not settings.skill_aliases and settings.warehouse.is_dir():
            from skilltide.analyses.vocabulary import counted_names
            from skilltide_core.warehouse.warehouse import Warehouse

            names = counted_names(warehouse := Warehouse(settings.warehouse), warehouse.published())
        self._reader = Reader(settings, names=names)
        self._markets: dict[Resume, Market] = {}
        self._opened_in_file: dict[Resume, Counter[str]] = {}

    def resume(self, source: Location | None, text: str | None = None, key: str | None = None) -> Resume:
        if source is None or text is not None:
            if source is not None or not isinstance(text, str):
                raise SkilltideError("Give either the résumé's path or, as text=, its text.")
            return self._reader.resume(text)
        found = list(islice(documents(source, self._encoding, key), 2))
        if len(found) != 1:
            raise SkilltideError(
                f"There {'are several résumés' if found else 'is no résumé'} in the place given.",
                "Name one file, pick one document with --id, or rank them all for a posting with --posting.",
            )
        return self._reader.resume(found[0].read(), found[0].name)

    def postings(self, resume: Resume, top: int | None) -> Answer:
        top = row_limit(TOP if top is None and not self._file else top)
        if self._file:
            vacancies: Iterable[Vacancy] = self._read(self._file, resume)
        else:
            vacancies = self._market(resume).nearest(top and SHORTLIST + 2 * top)
        matches = map(Scorer(resume, self._reader).match, vacancies)
        rows = ((m.vacancy.id, *_verdict(m), *map(m.vacancy.fields.get, _POSTING)) for m in matches)
        return Answer(_MATCH | _POSTING, _best(rows if self._file else sorted(rows), top))

    def gaps(self, resume: Resume, top: int | None) -> Answer:
        top = row_limit(TOP if top is None else top)
        if self._file:
            if resume not in self._opened_in_file:
                deque(self._read(self._file, resume), 0)
            opened: Mapping[str, int] = self._opened_in_file[resume]
        else:
            opened = self._market(resume).one_skill_short()
        return Answer({"skill": str, "postings_opened": int}, _best(sorted(opened.items()), top))

    def resumes(self, source: Location, vacancy: Vacancy, top: int | None) -> Answer:
        """A résumé that cannot be read is left out with a warning, unless none can be."""
        top, rows = row_limit(top), []
        for document in documents(source, self._encoding):
            try:
                resume = self._reader.resume(document.read(), document.name)
            except SkilltideError as error:
                log.warning("Left out: %s", error)
                continue
            match = Scorer(resume, self._reader).match(vacancy)
            rows.append((document.id, *_verdict(match), resume.career.education, resume.career.years))
        if not rows:
            raise SkilltideError("There is no résumé that can be read in the place given.")
        return Answer(_MATCH | _CAREER, _best(rows, top))

    def vacancy(self, posting: Location | int | None, text: str | None = None) -> Vacancy:
        """By its id in the file or the warehouse, or from a document or a text whose first line is the title."""
        from skilltide_core.postings.fields.text import clean_text

        if text is None and not self._file and os.path.isfile(str(posting)):  # noqa: PTH113 (it may be too long a name)
            text = next(documents(str(posting), self._encoding)).read()
        if text is not None:
            if not (plain := clean_text(text)):
                raise SkilltideError("The posting is empty.")
            title, _, rest = plain.partition("\n")
            fields = {"title": title, "description": rest} if rest and len(title) <= 50 else {"description": plain}
            return tagged([("", fields)], self._reader)[0]
        key = None if posting is None else str(posting)
        found = list(islice(self._with_id(key), 2))
        if len(found) == 1:
            return found[0]
        place = self._file or "The warehouse"
        raise SkilltideError(
            f"{place} has {'several postings' if found else 'no posting'}{f' with the id {key}' if key else ''}.",
            "Name one with --posting: its id, or a file that holds its text.",
        )

    def _read(self, file: Path, resume: Resume) -> Iterator[Vacancy]:
        """The gaps are counted on the way, so that matches followed by gaps tag the file once."""
        opened = self._opened_in_file[resume] = Counter[str]()
        for vacancy in file_vacancies(file, self._options, self._reader):
            missing = set(vacancy.skills) - resume.skills
            held = len(vacancy.skills) - len(missing)
            opened.update(missing if 0 < held < OPEN_SHARE * len(vacancy.skills) <= held + 1 else ())
            yield vacancy

    def _with_id(self, key: str | None) -> Iterator[Vacancy]:
        if self._file:
            return file_vacancies(self._file, self._options, self._reader, key)
        from skilltide.matching.market import stored_vacancy

        return stored_vacancy(self._selection, key) if key else iter(())

    @cached_property
    def _selection(self) -> "Selection":
        from skilltide.analyses.selection import select

        selection = select(**self._filters)
        # What a résumé has in common with each posting must not spill to disk.
        selection.snapshot.execute("SET temp_directory = ''")
        return selection

    def _market(self, resume: Resume) -> "Market":
        from skilltide.matching.market import Market

        if resume not in self._markets:
            self._markets[resume] = Market(self._selection, resume)
        return self._markets[resume]


def profile(resume: Resume) -> Answer:
    career = resume.career
    titles = list(dict.fromkeys([*resume.wanted_titles, *career.titles]))
    row = (career.education, career.years, titles, list(resume.wanted_cities), resume.wanted_pay, sorted(resume.skills))
    return Answer(_CAREER | _WISHES, [row])


def _verdict(match: Match) -> tuple[float, list[str], list[str]]:
    return match.score, match.matched, match.missing


def _best(rows: Iterable[tuple[Any, ...]], top: int | None) -> list[tuple[Any, ...]]:
    """By the second column, highest first. Ties keep their order."""
    return heapq.nlargest(top, rows, lambda row: row[1]) if top else sorted(rows, key=lambda row: -row[1])
