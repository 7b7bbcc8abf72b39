"""Proposed rows for a user's alias file, from the commonest terms that the skill table lacks."""

import re

from ner.skills.spelling import key_of
from skilltide.analyses.answer import Answer, row_limit
from skilltide.analyses.selection import Selection

_COLUMNS = dict.fromkeys(("name", "aliases", "type", "note"), str)
#: The alias file would split such a term, or read a type from it.
_NO_ALIAS = re.compile("[|,;、@]")
#: Terms that are less alike than this are mostly different skills, such as 项目测试 and 专项测试.
_SAME_SKILL = 0.87


def proposed_aliases(selection: Selection, limit: int | None = 50) -> Answer:
    """Each term as an alias of a skill spelt nearly the same, or else as a new skill."""
    names, total = selection.vocabulary.next_names, selection.total()
    counted = selection.snapshot.execute(
        f"SELECT skill, type, sum(postings) FROM {selection.asking()} GROUP BY ALL ORDER BY 3 DESC, skill"
    )
    keys: set[str] = set()
    rows = []
    for term, skill_type, postings in iter(counted.fetchone, None):
        skill = names.resolve(term, skill_type)
        if not skill or skill.type or key_of(term) in keys:
            continue
        keys.add(key_of(term))
        same = [] if _NO_ALIAS.search(term) else names.suggest(term, 1, _SAME_SKILL)
        others = "".join(f"; or {skill.name}" for skill in names.suggest(term) if skill not in same)
        note = f"{postings} of {total} postings{others}"
        rows.append((same[0].name, term, None, note) if same else (term, None, skill_type, note))
        if len(rows) == row_limit(limit):
            break
    return Answer(_COLUMNS, rows)
