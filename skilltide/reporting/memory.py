"""The rows of a few cities or industries held in memory, since the panels ask a dozen questions of each."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from skilltide.analyses.selection import Selection
from skilltide.analyses.snapshot import Snapshot
from skilltide_core.warehouse.tables import POSTING_COUNTS, POSTINGS, SKILL_COUNTS, Table

HELD_POSTINGS = 300_000
_COUNTS = (POSTING_COUNTS, SKILL_COUNTS)
_UNUSED = "EXCLUDE (url, title, benefits, description, extra, sketch)"


class _HeldSnapshot(Snapshot):
    def __init__(self, snapshot: Snapshot, held: dict[Table, str]) -> None:
        vars(self).update(vars(snapshot))
        self._held = held

    def table(self, table: Table, keep: Callable[[str], bool] | None = None) -> str:
        return self._held.get(table) or super().table(table, keep)

    def skill_counts(self, columns: Iterable[str] = (), keep: Callable[[str], bool] = bool) -> str:
        """Held rows have no partitions, so they cannot be combined with the sums of some years."""
        return self.table(SKILL_COUNTS, keep)


def in_memory(selection: Selection, column: str, sizes: Mapping[str, int]) -> Iterator[tuple[str, Selection]]:
    """Each value of the column with its postings, which can be used until the next is taken. Texts are left out."""
    snapshot = selection.snapshot
    for values in _lots(sizes):
        lot = selection.where(**{column: values})
        queries = {POSTINGS: f"SELECT * {_UNUSED} FROM {lot.postings()}"}
        if lot.counted():
            queries |= {table: f"FROM {lot.table(table)} WHERE {lot.condition()}" for table in _COUNTS}
        # Sorted rows let a question about one value pass over the others.
        held = {table: snapshot.keep(f"{query} ORDER BY {column}") for table, query in queries.items()}
        lot = replace(lot, snapshot=_HeldSnapshot(snapshot, held))
        yield from ((value, lot.where(**{column: [value]})) for value in values)
        for name in held.values():
            snapshot.execute(f"DROP TABLE {name}")


def _lots(sizes: Mapping[str, int]) -> list[list[str]]:
    """Each lot costs a pass over the tables."""
    lots: list[list[str]] = []
    for value, size in sizes.items():
        if not lots or sum(map(sizes.__getitem__, lots[-1])) + size > HELD_POSTINGS:
            lots.append([])
        lots[-1].append(value)
    return lots
