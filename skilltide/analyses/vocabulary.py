"""From the name that a user types to the skill, or group of skills, that an analysis is about."""

import logging
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ner.skills import SkillNames, fold_term, load_skill_names, skill_names
from ner.skills.spelling import key_of
from skilltide.analyses.filters import Names, did_you_mean
from skilltide.analyses.groups import GROUP, SkillGroups
from skilltide.analyses.snapshot import Snapshot
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.runs import Run
from skilltide_core.warehouse.warehouse import Warehouse

log = logging.getLogger("skilltide")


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


def counted_names(warehouse: Warehouse, run: Run) -> SkillNames | None:
    """The names that the run's skills were counted under, if it kept them."""
    content = warehouse.skill_aliases(run)
    return None if content is None else skill_names(content, f"The alias file of run {run.run_id}")


class Vocabulary:
    def __init__(self, snapshot: Snapshot, aliases_file: Path | None, groups_file: str | PathLike[str] | None) -> None:
        self._snapshot, self._groups = snapshot, SkillGroups(groups_file)
        self._given = load_skill_names(aliases_file) if aliases_file else None
        if self._given and snapshot.warehouse.skill_aliases(snapshot.run) not in (None, self._given.user_content):
            log.warning(
                "The tables were counted without the aliases now in %s. `skilltide run` applies them.", aliases_file
            )

    @cached_property
    def names(self) -> SkillNames:
        """As in the tables, whatever the settings of whoever asks."""
        return counted_names(self._snapshot.warehouse, self._snapshot.run) or self._given or load_skill_names()

    @property
    def next_names(self) -> SkillNames:
        """With the user's alias file as it is now, which a run may not have applied yet."""
        return self._given or self.names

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
        skill, next_skill = self.names.resolve(typed), self.next_names.resolve(typed)
        # The tables may have been built by a release with another shipped table.
        spellings = (skill and skill.name, typed, fold_term(typed), next_skill and next_skill.name)
        if found := next(filter(None, map(self._stored, filter(None, dict.fromkeys(spellings)))), None):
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
