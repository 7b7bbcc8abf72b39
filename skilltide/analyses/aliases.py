"""Proposed rows for a user's alias file, from the commonest terms that the skill table lacks."""

import re

from ner.skills.spelling import key_of
from skilltide.analyses.answer import Answer, row_limit
from skilltide.analyses.selection import Selection

_COLUMNS = dict.fromkeys(("name", "aliases", "type", "note"), str)
#: The alias file would split such a term, or read a type from it.
_NO_ALIAS = re.compile("[|,;、@]")


def proposed_aliases(selection: Selection, limit: int | None = 50) -> Answer:
    """Each term as an alias of the skill spelt most like it, or as a new skill if there is none."""
    names, total = selection.vocabulary.names, selection.total()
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
        near = [] if _NO_ALIAS.search(term) else [skill.name for skill in names.suggest(term)]
        note = f"{postings} of {total} postings" + "".join(f"; or {name}" for name in near[1:])
        rows.append((near[0], term, None, note) if near else (term, None, skill_type, note))
        if len(rows) == row_limit(limit):
            break
    return Answer(_COLUMNS, rows)
