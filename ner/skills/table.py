"""The skill table: the shipped CSV files, and the index that terms are looked up in."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ner.skills.spelling import keys_of

DATA = Path(__file__).with_name("data")
TYPES = ("tool", "expertise", "soft", "certificate", "language")


class Skill(NamedTuple):
    """A term that is not in the table has a name only."""

    name: str
    type: str | None = None
    category: str | None = None
    english: str | None = None


@dataclass
class Index:
    """Skills by key. None marks an excluded term."""

    by_key: dict[str, Skill | None] = field(default_factory=dict)
    by_key_and_type: dict[tuple[str, str | None], Skill | None] = field(default_factory=dict)

    def add(self, key: str, span_type: str | None, skill: Skill | None) -> None:
        if span_type:
            self.by_key_and_type[key, span_type] = skill
        else:
            self.by_key[key] = skill

    def replace(self, old: Skill, new: Skill | None) -> None:
        """Send every spelling of one skill to another."""
        self.by_key.update({key: new for key, skill in self.by_key.items() if skill is old})
        self.by_key_and_type.update({key: new for key, skill in self.by_key_and_type.items() if skill is old})


def read_data(pattern: str) -> Iterator[list[str]]:
    """The rows, without headers, of the shipped files that match."""
    for path in sorted(DATA.glob(pattern)):
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.reader(file)
            next(rows)
            yield from filter(None, rows)


def split_alias(alias: str) -> tuple[str, str | None]:
    """`AI@tool` is the alias `AI` for spans tagged as tools."""
    spelling, sign, span_type = alias.rpartition("@")
    return (spelling, span_type) if sign and span_type in TYPES else (alias, None)


def shipped_spellings() -> Iterator[tuple[str, str | None, Skill | None]]:
    """Each shipped spelling, with the span type that it is confined to and its skill."""
    for name, skill_type, category, english, aliases in read_data("skills_*.csv"):
        skill = Skill(name, skill_type, category, english)
        yield name, None, skill
        if english != name:
            yield english, None, skill
        if aliases:
            for alias in aliases.split("|"):
                yield (*split_alias(alias), skill) if "@" in alias else (alias, None, skill)
    for (term,) in read_data("excluded.csv"):
        yield term, None, None


def shipped_index() -> Index:
    spellings, span_types, skills = zip(*shipped_spellings(), strict=True)
    index = Index()
    for key, span_type, skill in zip(keys_of(list(spellings)), span_types, skills, strict=True):
        index.add(key, span_type, skill)
    return index
