"""A user's own aliases, skills and exclusions, laid over the shipped table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ner.skills.spelling import fold_term, key_of
from ner.skills.table import TYPES, Index, Skill, split_alias
from skilltide_core.errors import SkilltideError
from skilltide_core.user_tables import user_rows

COLUMNS = ("name", "aliases", "type", "category", "english", "exclude", "note")
_YES = ("yes", "y", "true", "1", "是")
_NO = ("", "no", "n", "false", "0", "否")
_TYPE_OF_ALIAS = re.compile(r"(?<=[\w+#])@(\w+)")
_BETWEEN_ALIASES = re.compile("[|｜,，;；、\n]")


class Row(NamedTuple):
    file: str
    line: int
    name: str
    aliases: list[str]
    details: dict[str, str]
    exclude: bool

    def error(self, cause: str, *remedy: str) -> SkilltideError:
        return SkilltideError(f"{self.file}, line {self.line}: {cause}", *remedy)

    def key(self, spelling: str) -> str:
        if key := key_of(fold_term(spelling)):
            return key
        raise self.error(f"{spelling!r} has no letter or digit." if spelling else "the name is empty.")


def read_rows(content: bytes, file: str) -> Iterator[Row]:
    header: list[str] = []
    for line, cells in user_rows(content, file):
        if header:
            yield _parse_row(Row(file, line, "", [], {}, False), header, cells)
        else:
            header = _parse_header(Row(file, line, "", [], {}, False), cells)


def _parse_header(row: Row, cells: list[str]) -> list[str]:
    header = [cell.lower() for cell in cells]
    remedy = f"The first row names the columns, from: {', '.join(COLUMNS)}."
    if "name" not in header:
        raise row.error("there is no column called name.", remedy)
    for column in filter(None, header):
        if column not in COLUMNS or header.count(column) > 1:
            raise row.error(f"the column {column!r} is {'repeated' if column in COLUMNS else 'unknown'}.", remedy)
    return header


def _parse_row(row: Row, header: list[str], cells: list[str]) -> Row:
    if any(cell and (at >= len(header) or not header[at]) for at, cell in enumerate(cells)):
        raise row.error("a cell lies outside the named columns.", "Separate aliases with |, in one cell.")
    values = dict.fromkeys(COLUMNS, "") | dict(zip(header, cells, strict=False))
    values["type"] = values["type"].lower()
    for stated in (values["type"], *_TYPE_OF_ALIAS.findall(values["aliases"])):
        if stated not in ("", *TYPES):
            raise row.error(f"{stated!r} is not a type.", f"Types: {', '.join(TYPES)}")
    if values["exclude"].lower() not in _YES + _NO:
        raise row.error(f"exclude is {values['exclude']!r}.", "Write yes, or leave it empty.")
    return row._replace(
        name=" ".join(values["name"].split()),
        aliases=[alias.strip() for alias in _BETWEEN_ALIASES.split(values["aliases"]) if alias.strip()],
        details={column: values[column] for column in ("type", "category", "english") if values[column]},
        exclude=values["exclude"].lower() in _YES,
    )


def apply_rows(index: Index, rows: list[Row]) -> None:
    """Change the index as the rows say. Their order makes no difference, and contradictions are refused."""
    kept = [row for row in rows if not row.exclude]
    _add_skills(index, kept)
    _change_details(index, kept)
    claims = _add_aliases(index, kept)
    _exclude(index, [row for row in rows if row.exclude], claims)


def _named(index: Index, key: str) -> Skill | None:
    """The skill whose own name, not alias, has this key."""
    skill = index.by_key.get(key)
    return skill if skill and key_of(fold_term(skill.name)) == key else None


def _add_skills(index: Index, rows: list[Row]) -> None:
    for row in rows:
        if "type" in row.details and not _named(index, key := row.key(row.name)):
            index.forget(key)
            index.add(key, None, Skill(row.name, row.details["type"], "other"))


def _change_details(index: Index, rows: list[Row]) -> None:
    stated: dict[Skill, dict[str, tuple[str, int]]] = {}
    for row in rows:
        if not (skill := index.by_key.get(row.key(row.name))):
            raise row.error(f"{row.name} is not in the table.", f"To add it, give its type: {', '.join(TYPES)}.")
        for column, value in row.details.items():
            earlier, line = stated.setdefault(skill, {}).setdefault(column, (value, row.line))
            if earlier != value:
                raise row.error(f"the {column} of {skill.name} is {value} here and {earlier} on line {line}.")
    index.replace(
        {
            skill: skill._replace(**{column: value for column, (value, _) in details.items()})
            for skill, details in stated.items()
        }
    )


def _add_aliases(index: Index, rows: list[Row]) -> dict[str, int]:
    """Returns the line on which each key is given a meaning."""
    owners = [(row, index.by_key[row.key(row.name)]) for row in rows]
    claims: dict[tuple[str, str | None], tuple[Skill, int]] = {}
    for row, skill in owners:
        for spelling in (row.name, skill.name):
            claims.setdefault((row.key(spelling), None), (skill, row.line))
    merges: dict[Skill, Skill] = {}
    for row, skill in owners:
        for spelling, span_type in map(split_alias, row.aliases):
            key = row.key(spelling)
            other, line = claims.setdefault((key, span_type), (skill, row.line))
            if other != skill:
                raise row.error(f"{spelling} means {skill.name} here and {other.name} on line {line}.")
            if (merged := _named(index, key)) and merged != skill:
                if span_type:
                    raise row.error(f"{spelling} is a skill's name, so its meaning cannot depend on the type.")
                merges[merged] = skill
    for alias in (alias for row in rows for alias in row.aliases if not split_alias(alias)[1]):
        index.forget(key_of(fold_term(alias)))  # A shipped meaning for one type would outrank the user's.
    for (key, span_type), (skill, _) in claims.items():
        index.add(key, span_type, skill)
    index.replace(merges)
    return {key: line for (key, _), (_, line) in claims.items()}


def _exclude(index: Index, rows: list[Row], claims: dict[str, int]) -> None:
    for row in rows:
        for spelling, span_type in map(split_alias, (row.name, *row.aliases)):
            if span_type:
                raise row.error("an exclusion holds for every type.", f"Write {spelling} without @{span_type}.")
            key = row.key(spelling)
            if skill := _named(index, key):
                index.excluded_skills.add(skill)
            elif key in claims:
                raise row.error(f"{spelling} is excluded here and given a meaning on line {claims[key]}.")
            else:
                index.forget(key)
                index.excluded_keys.add(key)
