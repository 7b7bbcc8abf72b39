"""Matching as functions that return DataFrames. `docs/matching.md` defines each column."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from skilltide.analyses.filters import Filters
from skilltide.matching.ranking import Location, Matcher, profile
from skilltide_core.postings.files import read_options

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["match", "match_resumes", "read_resume", "skill_gaps"]


def match(
    resume: Location | None = None,
    *,
    text: str | None = None,
    id: str | None = None,
    input: Location | None = None,
    top: int | None = None,
    map: Mapping[str, str] | None = None,
    encoding: str | None = None,
    model: Location | None = None,
    **filters: Unpack[Filters],
) -> "DataFrame":
    """The postings that suit a résumé, best first: the warehouse's best 20, or all those of the file `input`.

    `resume` is a file, or a MongoDB URI with the document's `id`. Or give the résumé's `text`. `top=0` ranks all.
    """
    matcher = Matcher(input, read_options(map=map, encoding=encoding), model, **filters)
    return matcher.postings(matcher.resume(resume, text, id), top).frame()


def match_resumes(
    resumes: Location,
    posting: Location | int | None = None,
    *,
    text: str | None = None,
    input: Location | None = None,
    top: int | None = None,
    map: Mapping[str, str] | None = None,
    encoding: str | None = None,
    model: Location | None = None,
    warehouse: Location | None = None,
    skill_aliases: Location | None = None,
) -> "DataFrame":
    """The résumés of a folder or a MongoDB collection, best first for one posting.

    `posting` is its id in the warehouse or in the file `input`, or a file with its text. Or give that `text`.
    """
    options = read_options(map=map, encoding=encoding)
    matcher = Matcher(input, options, model, warehouse=warehouse, skill_aliases=skill_aliases)
    return matcher.resumes(resumes, matcher.vacancy(posting, text), top).frame()


def skill_gaps(
    resume: Location | None = None,
    *,
    text: str | None = None,
    id: str | None = None,
    input: Location | None = None,
    top: int | None = None,
    map: Mapping[str, str] | None = None,
    encoding: str | None = None,
    model: Location | None = None,
    **filters: Unpack[Filters],
) -> "DataFrame":
    """The missing skills that would each open the most postings. The arguments are those of `match`."""
    matcher = Matcher(input, read_options(map=map, encoding=encoding), model, **filters)
    return matcher.gaps(matcher.resume(resume, text, id), top).frame()


def read_resume(
    resume: Location | None = None,
    *,
    text: str | None = None,
    id: str | None = None,
    encoding: str | None = None,
    model: Location | None = None,
    skill_aliases: Location | None = None,
) -> "DataFrame":
    """One row with what is read from a résumé: degree, years, titles, wanted cities and pay, and skills."""
    matcher = Matcher(None, read_options(encoding=encoding), model, skill_aliases=skill_aliases)
    return profile(matcher.resume(resume, text, id)).frame()
