"""Rows being read, column by column: which cells are still unused, and what has been noted of the others."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, repeat
from typing import Any

from skilltide_core.postings.columns import Layout, header_key
from skilltide_core.postings.fields.blanks import states_nothing
from skilltide_core.postings.habits import Habits
from skilltide_core.postings.limits import MAX_CELL
from skilltide_core.postings.rows import is_link, is_summary, joined_text
from skilltide_core.postings.values import SHORT, cell_texts, comparable, per_value, remembered, stored, stored_id

_ID_HEADER = re.compile(r"(?:id|code|编号|代码|编码)$")
_DATE_HEADER = re.compile(r"日期|时间|截止|date|time|deadline|expir|(?:ed|ed_)(?:at|on)$")

_states_nothing = remembered(states_nothing)


def filled(cells: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The cells of a column that hold something, each after its row."""
    return compress(enumerate(cells), cells)


class Reading:
    """Rows under one header. Fields take the cells that they use, and the rest go to `extra`.

    Every list that it takes or gives has an entry for each row. A cell that is blank or used is the empty string.
    """

    def __init__(self, layout: Layout, rows: Sequence[Sequence[Any]], habits: Habits) -> None:
        self.layout, self.habits, self.size = layout, habits, len(rows)
        columns = list(zip(*rows, strict=True))
        self.unused = {
            index: cell_texts(columns[index], "\n" if index in layout.texts else ",") for index in layout.kept
        }
        self.extra: list[dict[str, str]] = [{} for _ in rows]
        #: What each row says, in the form that is hashed.
        self.said: list[dict[str, Any]] = [{} for _ in rows]
        self.not_understood: list[list[str]] = [[] for _ in rows]
        #: The rows that are rejected, with the reason.
        self.faults: dict[int, str] = {}
        self._reject_long_cells()
        self._summaries = [per_value(_summary, self.unused[index]) for index in layout.summaries]

    def _reject_long_cells(self) -> None:
        columns = [cells for cells in self.unused.values() if max(map(len, cells)) > MAX_CELL]
        for row in {row for cells in columns for row, cell in enumerate(cells) if len(cell) > MAX_CELL}:
            self.faults[row] = f"a cell has more than {MAX_CELL:,} characters"
            for cells in self.unused.values():
                cells[row] = ""

    def columns(self, field: str) -> list[list[str]]:
        """The field's columns, best first."""
        return [self.unused[index] for index in self.layout.fields.get(field, ())]

    def take_descriptions(self) -> list[str]:
        """What stands under `职位详情` is often only a link to the description, and is left for the URL."""
        layout = self.layout
        parts: list[dict[int, str]] = [{} for _ in range(self.size)]
        for index in {*layout.texts, *layout.further_texts}:
            for row, cell in filled(self.unused[index]):
                if not (is_link(cell) and index in layout.texts):
                    parts[row][index] = cell
        descriptions = []
        for row, cells in enumerate(parts):
            text, used = joined_text(layout, cells)
            descriptions.append(text)
            for index in used:
                self.unused[index][row] = ""
        return descriptions

    def headers(self, field: str) -> list[str]:
        """The header over the cell that `take` would give."""
        headers = [""] * self.size
        for index in reversed(self.layout.fields.get(field, ())):
            name = self.layout.names[index]
            headers = [name if cell else header for cell, header in zip(self.unused[index], headers, strict=True)]
        return headers

    def take(self, field: str, unless: Sequence[object] | None = None) -> list[str]:
        """The first of the field's cells that is unused. None is taken in a row for which `unless` is true."""
        taken = [""] * self.size
        for cells in self.columns(field):
            for row, cell in filled(cells):
                if not (taken[row] or (unless and unless[row])):
                    taken[row], cells[row] = cell, ""
        return taken

    def label(self, field: str) -> list[str | None]:
        """A field that is stored as it was typed."""
        texts = per_value(stored, self.take(field))
        for said, spelling in compress(zip(self.said, per_value(_spelling, texts), strict=True), texts):
            said[field] = spelling
        return texts

    def parsed(
        self, field: str, parse: Callable[..., Any], *context: Iterable[Any], respelled: bool = False
    ) -> list[Any]:
        """The value of the first of the field's cells that can be read. `parse` gets the row's `context` too.

        Dates and codes are `respelled` by spreadsheets, so their value is hashed. Other fields say more as typed.
        """
        values: list[Any] = [None] * self.size
        if field in self.layout.fields:
            typed = [""] * self.size
            for cells in self.columns(field):
                for row, arguments in compress(enumerate(zip(cells, *context, strict=False)), cells):
                    if not typed[row] and len(cells[row]) <= SHORT and (value := parse(*arguments)) is not None:
                        values[row], typed[row], cells[row] = value, cells[row], ""
            self.note(field, typed, values if respelled else None)
            self.note_unread(field, self.take(field, unless=typed))
        return values

    def summarised(self, field: str, parse: Callable[[str], Any]) -> list[Any]:
        """As `parsed`. Without a cell of its own, the field may be in one such as `北京 | 3-4年经验 | 本科`."""
        values = self.parsed(field, parse)
        for summaries in self._summaries:
            for row, summary in filled(summaries):
                if values[row] is None and field not in self.extra[row]:
                    values[row] = parse(summary)
        return values

    def note(self, field: str, typed: Sequence[str], meanings: Iterable[Any] | None = None) -> None:
        """Keeps the cells in `extra`. Their meanings are hashed, or without any, their spelling."""
        texts = per_value(stored, typed)
        meanings = meanings or per_value(partial(_spelling, day_first=self.habits.day_first), texts)
        for extra, said, text, meaning in compress(zip(self.extra, self.said, texts, meanings, strict=True), typed):
            if text:
                extra[field] = text
            if meaning is not None:
                said[field] = meaning

    def note_unread(self, field: str, typed: Sequence[str], stated: Iterable[str] = repeat("")) -> None:
        """`stated` has the cells from which `typed` was put together, if it was."""
        if any(typed):
            self.note(field, typed)
            for failed, cell, whole in compress(zip(self.not_understood, typed, stated, strict=False), typed):
                if len(cell) > SHORT or not _states_nothing(field, whole or cell):
                    failed.append(field)

    def note_the_rest(self) -> None:
        for index, cells in self.unused.items():
            if not any(cells):
                continue
            name = self.layout.kept[index]
            shown, (key, is_id, is_date) = stored(name) or "", _column(name[:SHORT])
            texts = per_value(stored_id if is_id else stored, cells)
            spellings = per_value(partial(_spelling, day_first=self.habits.day_first, dated=is_date), texts)
            for extra, said, text, spelling in zip(self.extra, self.said, texts, spellings, strict=True):
                if text:
                    extra[f"{shown} (column)" if shown in extra else shown] = text
                    said[key] = spelling


def _summary(cell: str) -> str:
    return cell if len(cell) > 4 and is_summary(cell) else ""


def _spelling(text: str | None, day_first: bool | None = None, dated: bool = False) -> str | None:
    return comparable(text, day_first, dated=dated) if text else None


@remembered
def _column(name: str) -> tuple[str, bool, bool]:
    """What an unknown column is called in hashes, and whether it holds ids or dates."""
    key = header_key(name)
    return f".{key}", bool(_ID_HEADER.search(key)), bool(_DATE_HEADER.search(key))
