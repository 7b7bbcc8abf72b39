"""The analyses as functions that return DataFrames. `docs/analyses.md` defines each column."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

from skilltide.analyses.aliases import proposed_aliases
from skilltide.analyses.comparison import compare_sides, find_sides
from skilltide.analyses.cooccurrence import related_skills
from skilltide.analyses.emergence import emerging_skills, find_windows
from skilltide.analyses.filters import Filters, Names, unknown_name
from skilltide.analyses.groups import group_members
from skilltide.analyses.periods import Period
from skilltide.analyses.queries import run_query
from skilltide.analyses.ranking import top_skills
from skilltide.analyses.selection import select
from skilltide.analyses.sentences import example_sentences
from skilltide.analyses.tail import Level, long_tail
from skilltide.analyses.trends import skill_trend

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = [
    "aliases",
    "compare",
    "emerging",
    "examples",
    "forecast",
    "groups",
    "longtail",
    "premium",
    "related",
    "sql",
    "top",
    "trend",
]

_Choice = TypeVar("_Choice", bound=StrEnum)


def sql(
    query: str,
    parameters: Sequence[Any] | Mapping[str, Any] | None = None,
    *,
    warehouse: str | PathLike[str] | None = None,
) -> "DataFrame":
    """Run DuckDB SQL on the published tables. `parameters` fill its `?` or `$name` placeholders."""
    with run_query(query, parameters, warehouse) as result:
        return result.df()


def top(*, limit: int | None = 20, groups: bool = False, **filters: Unpack[Filters]) -> "DataFrame":
    """The skills, or skill groups, that most postings ask for."""
    return top_skills(select(**filters), limit, groups).frame()


def trend(
    skill: str | Sequence[str], *, period: Literal["month", "quarter", "year"] = "month", **filters: Unpack[Filters]
) -> "DataFrame":
    """The share of postings that ask for each skill or group over time, raw and at a fixed mix, with 95% intervals."""
    selection = select(**filters)
    return skill_trend(selection, selection.vocabulary.subjects(skill), _choice(Period, period)).frame()


def longtail(
    *, by: Literal["all", "city", "industry", "city_industry"] | None = None, **filters: Unpack[Filters]
) -> "DataFrame":
    """How demand spreads over skills, overall or in each city or industry."""
    return long_tail(select(**filters), _choice(Level, by or "all")).frame()


def compare(
    a: str | int,
    b: str | int,
    *,
    by: Literal["period", "city", "province", "industry", "occupation", "source", "job_type"] | None = None,
    skill: Names = None,
    groups: bool = False,
    limit: int | None = 20,
    **filters: Unpack[Filters],
) -> "DataFrame":
    """The skills whose shares differ most between two cities, industries or periods, at a fixed mix."""
    selection = select(**filters)
    subjects = selection.vocabulary.chosen(skill, groups)
    return compare_sides(find_sides(selection, str(a), str(b), by), subjects, limit).frame()


def related(
    skill: str, *, limit: int | None = 20, min_postings: int | None = None, **filters: Unpack[Filters]
) -> "DataFrame":
    """The skills asked for together with a skill or group, by lift."""
    selection = select(**filters)
    return related_skills(selection, selection.vocabulary.subject(skill), limit, min_postings).frame()


def emerging(
    *,
    recent: str | None = None,
    before: str | None = None,
    status: Literal["new", "rising", "falling"] | None = None,
    fdr: float = 0.05,
    skill: Names = None,
    groups: bool = False,
    limit: int | None = 10,
    **filters: Unpack[Filters],
) -> "DataFrame":
    """New, rising and falling skills at a fixed mix, up to `limit` of each, with a false discovery rate of `fdr`."""
    selection = select(**filters)
    windows, subjects = find_windows(selection, before, recent), selection.vocabulary.chosen(skill, groups)
    return emerging_skills(selection, windows, limit, fdr, status, subjects).frame()


def premium(skill: str | Sequence[str], *, within_employer: bool = False, **filters: Unpack[Filters]) -> "DataFrame":
    """How much more postings that ask for each skill or group pay than similar ones. An association, not an effect."""
    from skilltide.analyses.pay import pay_premiums

    selection = select(**filters)
    return pay_premiums(selection, selection.vocabulary.subjects(skill), within_employer).frame()


def forecast(
    skill: str | Sequence[str],
    *,
    months: int = 3,
    measure: Literal["share", "postings"] = "share",
    **filters: Unpack[Filters],
) -> "DataFrame":
    """The next months of each skill or group, with 95% intervals and a backtest beside the naive forecast."""
    from skilltide.analyses.forecasts import Measure, skill_forecast

    selection = select(**filters)
    return skill_forecast(selection, selection.vocabulary.subjects(skill), months, _choice(Measure, measure)).frame()


def examples(skill: str | Sequence[str], *, limit: int | None = 10, **filters: Unpack[Filters]) -> "DataFrame":
    """Sentences that ask for each skill or group, from the newest postings of varied employers."""
    selection = select(**filters)
    return example_sentences(selection, selection.vocabulary.subjects(skill), limit).frame()


def groups(
    name: str | None = None,
    *,
    skill_groups: str | PathLike[str] | None = None,
    skill_aliases: str | PathLike[str] | None = None,
) -> "DataFrame":
    """A row for each skill of each group, or of the one named. It needs no warehouse."""
    return group_members(name, skill_groups, skill_aliases).frame()


def aliases(*, limit: int | None = 50, **filters: Unpack[Filters]) -> "DataFrame":
    """Proposed rows for your alias file, from the commonest terms that the skill table lacks."""
    return proposed_aliases(select(**filters), limit).frame()


def _choice(choices: type[_Choice], given: str) -> _Choice:
    if given not in list(choices):
        raise unknown_name(choices.__name__.lower(), str(given), list(choices))
    return choices(given)
