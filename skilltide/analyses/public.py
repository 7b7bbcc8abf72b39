"""The analyses as functions that return DataFrames. `docs/analyses.md` defines each column."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

from skilltide.analyses.filters import Filters, unknown_name
from skilltide.analyses.periods import Period
from skilltide.analyses.queries import run_query
from skilltide.analyses.ranking import top_skills
from skilltide.analyses.selection import select
from skilltide.analyses.tail import Level, long_tail
from skilltide.analyses.trends import skill_trend

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["longtail", "sql", "top", "trend"]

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
    subjects = selection.vocabulary.subjects(*([skill] if isinstance(skill, str) else skill))
    return skill_trend(selection, subjects, _choice(Period, period)).frame()


def longtail(
    *, by: Literal["all", "city", "industry", "city_industry"] | None = None, **filters: Unpack[Filters]
) -> "DataFrame":
    """How demand spreads over skills, overall or in each city or industry."""
    return long_tail(select(**filters), _choice(Level, by or "all")).frame()


def _choice(choices: type[_Choice], given: str) -> _Choice:
    if given not in list(choices):
        raise unknown_name(choices.__name__.lower(), str(given), list(choices))
    return choices(given)
