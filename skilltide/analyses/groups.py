"""Named groups of skills: the shipped ones in `data/skill_groups.csv`, and a user's own in the same form."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from os import PathLike
from pathlib import Path

from ner.skills import SkillNames, load_skill_names
from ner.skills.table import read_data, split_alias
from skilltide.analyses.answer import Answer
from skilltide.analyses.filters import plain_name, unknown_name
from skilltide_core.data_tables import read_cells
from skilltide_core.errors import SkilltideError
from skilltide_core.settings import load_settings
from skilltide_core.user_tables import read_user_file, user_rows

GROUP = "group"
SHIPPED = Path(__file__).with_name("data") / "skill_groups.csv"
_COLUMNS = ("group", "members", "aliases", "note")
_BETWEEN = re.compile("[|｜,，;；、\n]")


class SkillGroups:
    """A user's group takes the place of a shipped one with the same name."""

    def __init__(self, user_file: str | PathLike[str] | None = None) -> None:
        self._members: dict[str, list[str]] = {}
        self._spellings: dict[str, str] = {}
        self._add(SHIPPED, enumerate(read_cells(SHIPPED), 1))
        if user_file:
            file = Path(user_file).expanduser()
            self._add(file, user_rows(read_user_file(file, "skill_groups"), file))

    @property
    def names(self) -> list[str]:
        return list(self._members)

    def find(self, typed: str) -> str | None:
        return self._spellings.get(plain_name(typed))

    def parse(self, typed: str) -> str:
        """For a name that can only be a group's. `group:ai`, `ai` and `ai_skills` are all the same."""
        short = typed.removeprefix(f"{GROUP}:")
        if name := self.find(short) or self.find(f"{short}_skills"):
            return name
        raise unknown_name("skill group", short, self.names)

    def skills(self, group: str, names: SkillNames, within: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The canonical names of its members, without those that it marks with `not:`."""
        if group in within:
            raise SkilltideError(f"The skill group {group} holds itself: {' > '.join((*within, group))}.")
        taken: set[str] = set()
        left_out: set[str] = set()
        for member in self._members[group]:
            bare = member.removeprefix("not:").strip()
            (taken if bare == member else left_out).update(self._expanded(bare, names, (*within, group)))
        if not taken - left_out:
            raise SkilltideError(f"The skill group {group} has no skill in it.")
        return tuple(sorted(taken - left_out))

    def _expanded(self, member: str, names: SkillNames, within: tuple[str, ...]) -> tuple[str, ...]:
        kind, _, name = member.partition(":")
        if kind == GROUP:
            return self.skills(self.parse(name), names, within)
        spellings = [member]
        if kind == "category":
            category, skill_type = split_alias(name.strip())
            if category not in _categories():
                raise unknown_name("skill category", category, sorted(_categories()))
            spellings = [skill for skill, its_type in _categories()[category] if skill_type in (None, its_type)]
        return tuple(skill.name for skill in map(names.resolve, spellings) if skill)

    def _add(self, file: Path, rows: Iterator[tuple[int, list[str]]]) -> None:
        header = [name.lower() for name in next(rows, (0, []))[1]]
        if not {"group", "members"} <= set(header) <= {*_COLUMNS, ""}:
            raise SkilltideError(f"{file} must begin with the columns group and members, and may add aliases and note.")
        members: dict[str, list[str]] = defaultdict(list)
        for line, cells in rows:
            row = dict.fromkeys(_COLUMNS, "") | dict(zip(header, cells, strict=False))
            if any(cells[len(header) :]) or row.get("") or (row["members"] and not row["group"]):
                cause = "each row needs a group, and its members in one cell, separated by |"
                raise SkilltideError(f"{file}, line {line}: {cause}.")
            if name := row["group"]:
                known = (known for known in (*self._members, *members) if plain_name(known) == plain_name(name))
                name = next(known, name)
                members[name] += _split(row["members"])
                self._spellings |= dict.fromkeys(map(plain_name, [name, *_split(row["aliases"])]), name)
        self._members |= members


def group_members(
    name: str | None = None,
    skill_groups: str | PathLike[str] | None = None,
    skill_aliases: str | PathLike[str] | None = None,
) -> Answer:
    settings = load_settings(skill_groups=skill_groups, skill_aliases=skill_aliases)
    groups, names = SkillGroups(settings.skill_groups), load_skill_names(settings.skill_aliases)
    chosen = [groups.parse(name)] if name else groups.names
    return Answer({"group": str, "skill": str}, [(g, skill) for g in chosen for skill in groups.skills(g, names)])


def _split(cell: str) -> list[str]:
    return [item.strip() for item in _BETWEEN.split(cell.replace("：", ":")) if item.strip()]


@cache
def _categories() -> dict[str, list[tuple[str, str]]]:
    categories = defaultdict(list)
    for name, skill_type, category, *_ in read_data("skills_*.csv"):
        categories[category].append((name, skill_type))
    return dict(categories)
