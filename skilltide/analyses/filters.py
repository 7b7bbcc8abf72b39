"""The filters that every analysis takes, and the forgiving reading of their values."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from os import PathLike
from typing import TypedDict

from ner.skills import TYPES
from skilltide.analyses.snapshot import Snapshot
from skilltide_core.errors import SkilltideError
from skilltide_core.folding import fold
from skilltide_core.warehouse.tables import POSTINGS

Names = str | Sequence[str] | None

JOB_TYPES = ("full_time", "part_time", "internship")
#: The filters that name values of a column of `postings`.
DIMENSIONS = ("city", "province", "industry", "occupation", "source", "job_type")
_LISTED_IN_FULL = 30


class Filters(TypedDict, total=False):
    """Several values of one filter mean any of them. A posting must pass every filter that is given."""

    city: Names
    #: Match `city` against every place that a posting names, not only the first.
    any_city: bool
    province: Names
    industry: Names
    #: Where the industry is unknown, take the classifier's guess.
    predicted_industry: bool
    occupation: Names
    source: Names
    job_type: Names
    skill_type: Names
    #: `2025-02`, `2025Q1`, `2025H1`, `2025` or `2024-06..2025-02`.
    month: Names | int
    #: The first and the last period to take.
    start: str | int | None
    end: str | int | None
    warehouse: str | PathLike[str] | None
    skill_aliases: str | PathLike[str] | None
    skill_groups: str | PathLike[str] | None


def listed(given: Names | int) -> list[str]:
    """One value or several, each of which may be a list with commas."""
    values = [] if given is None else [given] if isinstance(given, str | int) else given
    return [name.strip() for value in values for name in re.split("[,，]", str(value))]


def stored_value(snapshot: Snapshot, dimension: str, typed: str) -> str | None:
    """The value in the warehouse that differs from what was typed only in case, width, script or spacing."""
    known = _stored(snapshot, dimension)
    return typed if typed in known else {plain_name(value): value for value in known}.get(plain_name(typed))


def find_value(snapshot: Snapshot, dimension: str, typed: str) -> str | None:
    """The value that a name stands for. It may be a real one that no posting has."""
    return stored_value(snapshot, dimension, typed) or _READERS[dimension](typed, _stored(snapshot, dimension))


def parse_value(snapshot: Snapshot, dimension: str, typed: str, any_city: bool = False) -> str:
    if value := find_value(snapshot, dimension, typed):
        return value
    from skilltide_core.postings.fields.gazetteer import gazetteer

    known = _stored(snapshot, dimension)
    if dimension == "city":
        rows = snapshot.rows(f"SELECT DISTINCT unnest(cities) FROM {snapshot.table(POSTINGS)} ORDER BY 1")
        if named := {plain_name(city): city for (city,) in rows}.get(plain_name(typed)):
            if any_city:
                return named
            raise SkilltideError(f"{named} is not the first Chinese city of any posting.", "Add --any-city.")
        if _province(typed, known):
            raise SkilltideError(f"{typed} is a province, not a city.", "Name it with --province.")
        if cities := gazetteer().districts.get(plain_name(typed)):
            raise SkilltideError(
                f"{typed} is a district, and postings are counted by city.", did_you_mean(sorted(cities))
            )
    elif dimension == "province":
        known = sorted(set(gazetteer().provinces.values()) - {""})
    raise unknown_name(dimension.replace("_", " "), typed, known)


def unknown_name(kind: str, typed: str, known: Sequence[str]) -> SkilltideError:
    plain = {plain_name(value): value for value in reversed(known)}
    near = [value for value in known if typed and plain_name(typed) in plain_name(value)]
    near += [plain[spelling] for spelling in get_close_matches(plain_name(typed), plain, 3, 0.5)]
    if near:
        remedy = did_you_mean(near)
    elif known:
        remedy = f"Known: {', '.join(known[:_LISTED_IN_FULL])}{', ...' * (len(known) > _LISTED_IN_FULL)}"
    else:
        remedy = f"No posting in the warehouse has a known {kind}."
    return SkilltideError(f"Unknown {kind}: {typed!r}.", remedy)


def did_you_mean(names: Iterable[str]) -> str:
    return f"Did you mean: {', '.join(list(dict.fromkeys(names))[:5])}?"


def _stored(snapshot: Snapshot, dimension: str) -> Sequence[str]:
    fixed: dict[str, Sequence[str]] = {"job_type": JOB_TYPES, "skill_type": TYPES, "province": ()}
    return fixed[dimension] if dimension in fixed else snapshot.distinct(dimension)


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", fold(name))


def _city(typed: str, known: Sequence[str]) -> str | None:
    if (short := typed.removesuffix("市")) in known:
        return short
    from skilltide_core.postings.fields.gazetteer import Kind, gazetteer

    # Only a whole name of the city itself: a district would silently stand for more than was asked for.
    name = gazetteer().names.get(re.sub("['’.]", "", plain_name(typed)))
    return min(name.cities) if name and name.kind is Kind.CITY and len(name.cities) == 1 else None


def _province(typed: str, known: Sequence[str]) -> str | None:
    from skilltide_core.postings.fields.gazetteer import Kind, gazetteer

    for spelling in (plain_name(typed), f"{plain_name(typed)}省"):
        if name := gazetteer().names.get(spelling):
            province = gazetteer().provinces.get(min(name.cities, default=""))
            if name.kind is Kind.PROVINCE or name.cities == {province}:
                return province
    return None


def _industry(typed: str, known: Sequence[str]) -> str | None:
    from skilltide_core.postings.fields.industries import parse_industry

    return industry.section if (industry := parse_industry(typed)) else _only_one_with(typed, known)


def _occupation(typed: str, known: Sequence[str]) -> str | None:
    from ner.occupations.tables import read_occupations

    in_chinese = {occupation.name: code for code, occupation in read_occupations().items() if code in known}
    return _only_one_with(typed, known) or in_chinese.get(_only_one_with(typed, list(in_chinese)) or "")


def _source(typed: str, known: Sequence[str]) -> str | None:
    from skilltide_core.postings.fields.boards import board_name, find_board

    return name if (name := board_name(typed)) in known or find_board(typed) else None


def _job_type(typed: str, known: Sequence[str]) -> str | None:
    from skilltide_core.postings.fields.job_type import parse_job_type

    return parse_job_type(typed)


def _skill_type(typed: str, known: Sequence[str]) -> str | None:
    return singular if (singular := plain_name(typed).removesuffix("s")) in known else None


def _only_one_with(typed: str, known: Sequence[str]) -> str | None:
    holding = [value for value in known if len(typed) > 1 and plain_name(typed) in plain_name(value)]
    return holding[0] if len(holding) == 1 else None


_READERS: dict[str, Callable[[str, Sequence[str]], str | None]] = {
    "city": _city,
    "province": _province,
    "industry": _industry,
    "occupation": _occupation,
    "source": _source,
    "job_type": _job_type,
    "skill_type": _skill_type,
}
