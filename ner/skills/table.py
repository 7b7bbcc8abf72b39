"""The skill table: the shipped CSV files, and the index that terms are looked up in."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ner.skills.spelling import keys_of
from skilltide_core.data_tables import read_cells

DATA = Path(__file__).with_name("data")
TYPES = ("tool", "expertise", "soft", "certificate", "language")


class Skill(NamedTuple):
    """A term that is not in the table has a name only."""

    name: str
    type: str | None = None
    category: str | None = None
    english: str | None = None


class Index:
    """Skills by the keys of their spellings, and what is never counted."""

    def __init__(self, excluded_keys: set[str]) -> None:
        self.by_key: dict[str, Skill] = {}
        self.by_key_and_type: dict[tuple[str, str | None], Skill] = {}
        self.excluded_keys = excluded_keys
        self.excluded_skills: set[Skill] = set()

    def add(self, key: str, span_type: str | None, skill: Skill) -> None:
        if span_type:
            self.by_key_and_type[key, span_type] = skill
        else:
            self.by_key[key] = skill

    def forget(self, key: str) -> None:
        self.by_key.pop(key, None)
        self.excluded_keys.discard(key)
        for span_type in TYPES:
            self.by_key_and_type.pop((key, span_type), None)

    def replace(self, changes: dict[Skill, Skill]) -> None:
        """Send every spelling of each changed skill to the skill that takes its place."""
        self.by_key = {key: changes.get(skill, skill) for key, skill in self.by_key.items()}
        self.by_key_and_type = {key: changes.get(skill, skill) for key, skill in self.by_key_and_type.items()}


def read_data(pattern: str) -> Iterator[list[str]]:
    """The rows, without headers, of the shipped files that match."""
    for path in sorted(DATA.glob(pattern)):
        yield from read_cells(path)[1:]


def split_alias(alias: str) -> tuple[str, str | None]:
    """`AI@tool` is the alias `AI` for spans tagged as tools."""
    spelling, sign, span_type = alias.rpartition("@")
    return (spelling, span_type) if sign and span_type in TYPES else (alias, None)


def shipped_spellings() -> Iterator[tuple[str, str | None, Skill]]:
    """Each shipped name, English name and alias, with the span type that it is confined to and its skill."""
    for name, skill_type, category, english, aliases in read_data("skills_*.csv"):
        skill = Skill(name, skill_type, category, english)
        yield name, None, skill
        if english != name:
            yield english, None, skill
        if aliases:
            for alias in aliases.split("|"):
                yield (*split_alias(alias), skill) if "@" in alias else (alias, None, skill)


def shipped_index() -> Index:
    index = Index(excluded_keys=set(keys_of([term for (term,) in read_data("excluded.csv")])))
    spellings, span_types, skills = zip(*shipped_spellings(), strict=True)
    for key, span_type, skill in zip(keys_of(spellings), span_types, skills, strict=True):
        index.add(key, span_type, skill)
    return index
