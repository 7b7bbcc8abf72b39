"""From the name that a user types to the skill, or group of skills, that an analysis is about."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ner.skills import SkillNames, fold_term, load_skill_names
from ner.skills.spelling import key_of
from skilltide.analyses.filters import Names, did_you_mean
from skilltide.analyses.groups import GROUP, SkillGroups
from skilltide.analyses.snapshot import Snapshot
from skilltide_core.errors import SkilltideError


class Subject(NamedTuple):
    """A skill or a group. A posting asks for it if it asks for any of `skills`."""

    name: str
    #: The skill's type, or `group`.
    type: str
    skills: tuple[str, ...]

    @property
    def is_group(self) -> bool:
        return self.type == GROUP

    @classmethod
    def of_skill(cls, name: str, skill_type: str) -> "Subject":
        return cls(name, skill_type, (name,))


class Vocabulary:
    def __init__(self, snapshot: Snapshot, aliases_file: Path | None, groups_file: str | PathLike[str] | None) -> None:
        self._snapshot, self._aliases_file = snapshot, aliases_file
        self._groups = SkillGroups(groups_file)

    @cached_property
    def names(self) -> SkillNames:
        return load_skill_names(self._aliases_file)

    def groups(self) -> list[Subject]:
        return [self._group(name) for name in self._groups.names]

    def subjects(self, typed: str | Sequence[str]) -> list[Subject]:
        return list(dict.fromkeys(map(self.subject, [typed] if isinstance(typed, str) else typed)))

    def chosen(self, typed: Names, groups: bool) -> list[Subject] | None:
        """The skills named and, if asked for, every group. None stands for every skill."""
        return list(dict.fromkeys([*self.subjects(typed or ()), *(self.groups() if groups else ())])) or None

    def subject(self, typed: str) -> Subject:
        """A group's name or alias, a skill's, a term that only the warehouse has, or a group's short name."""
        if typed.startswith(f"{GROUP}:") or self._groups.find(typed):
            return self._group(self._groups.parse(typed))
        skill = self.names.resolve(typed)
        # The tables may have been built with other aliases than those in force now.
        spellings = [*([skill.name] if skill else []), typed, fold_term(typed)]
        if found := next(filter(None, map(self._stored, dict.fromkeys(spellings))), None):
            return found
        if skill and skill.type:
            return Subject.of_skill(skill.name, skill.type)
        if name := self._groups.find(f"{typed}_skills"):
            return self._group(name)
        return self._stored_alike(typed)

    def of_row(self, name: str, kind: str) -> Subject:
        """The subject of a result's row, from its `skill` and `type`."""
        return self._group(name) if kind == GROUP else Subject.of_skill(name, kind)

    def _group(self, name: str) -> Subject:
        return Subject(name, GROUP, self._groups.skills(name, self.names))

    def _stored(self, name: str) -> Subject | None:
        snapshot = self._snapshot
        rows = snapshot.rows(f"SELECT type FROM {snapshot.skill_counts()} WHERE skill = {snapshot.bind(name)} LIMIT 1")
        return Subject.of_skill(name, rows[0][0]) if rows else None

    def _stored_alike(self, typed: str) -> Subject:
        """The stored term that differs only in case or punctuation; failing that, an error that lists the nearest."""
        snapshot, term = self._snapshot, fold_term(typed)
        near = snapshot.rows(f"""
            SELECT skill, type
            FROM (SELECT skill, type, sum(postings) AS postings FROM {snapshot.skill_counts()} GROUP BY ALL)
            WHERE jaro_winkler_similarity(lower(skill), {snapshot.bind(term[:100])}) > 0.85
            ORDER BY postings DESC, skill LIMIT 200""")
        for name, skill_type in near:
            if key_of(fold_term(name)) == key_of(term):
                return Subject.of_skill(name, skill_type)
        groups = [name for name in self._groups.names if len(term) > 2 and term[:4] in name]
        suggested = [*(skill.name for skill in self.names.suggest(typed)), *groups[:1], *(name for name, _ in near[:2])]
        remedy = (
            did_you_mean(suggested) if suggested else "`skilltide top` lists skills, and `skilltide groups` groups."
        )
        raise SkilltideError(f"Unknown skill: {typed!r}.", remedy)
