"""The tables held in memory, since a report asks hundreds of small questions of them."""

from collections.abc import Callable
from dataclasses import replace

from skilltide.analyses.selection import Selection
from skilltide.analyses.snapshot import Snapshot
from skilltide_core.warehouse.tables import POSTING_COUNTS, POSTING_SKILLS, POSTINGS, SKILL_COUNTS, Table

# Numbers join faster than text, and sorted rows let a question about one city pass over the others.
_NUMBERED = "REPLACE (hash(posting_id) AS posting_id)"
_QUERIES = {
    POSTINGS: f"SELECT * EXCLUDE (url, title, benefits, description, extra, sketch) {_NUMBERED} FROM {{}}",
    POSTING_SKILLS: f"SELECT * {_NUMBERED} FROM {{}}",
    POSTING_COUNTS: "FROM {}",
    SKILL_COUNTS: "FROM {} ORDER BY city, industry",
}


class _HeldSnapshot(Snapshot):
    def __init__(self, snapshot: Snapshot) -> None:
        vars(self).update(vars(snapshot))
        self._held = {table: self.keep(query.format(snapshot.table(table))) for table, query in _QUERIES.items()}

    def table(self, table: Table, keep: Callable[[str], bool] | None = None) -> str:
        return self._held.get(table) or super().table(table, keep)


def in_memory(selection: Selection) -> Selection:
    """The same postings, without their texts and with numbers for ids."""
    return replace(selection, snapshot=_HeldSnapshot(selection.snapshot))
