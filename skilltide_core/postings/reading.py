"""A row being read: which of its cells are still unused, and what has been noted of the others."""

import re
from collections.abc import Callable
from typing import Any

from skilltide_core.postings.columns import header_key
from skilltide_core.postings.fields.blanks import states_nothing
from skilltide_core.postings.habits import Habits
from skilltide_core.postings.rows import Row, is_link, is_summary, joined_text
from skilltide_core.postings.values import SHORT, Stored, cell_text, comparable, remembered

_ID_HEADER = re.compile(r"(?:id|code|编号|代码|编码)$")
_DATE_HEADER = re.compile(r"日期|时间|截止|date|time|deadline|expir|(?:ed|ed_)(?:at|on)$")
_TOKEN = re.compile(r"[\w.~=-]+", re.ASCII)

_states_nothing = remembered(states_nothing)


class Reading:
    """Fields take the cells that they use, and the rest go to `extra`."""

    #: Set for a whole batch, once the description is taken.
    stored: Stored

    def __init__(self, row: Row, habits: Habits) -> None:
        self.row, self.habits, self.fields = row, habits, row.layout.fields
        cells, texts = row.cells, row.layout.texts
        self.unused = {
            index: text
            for index in row.layout.kept
            if (cell := cells[index]) is not None and (text := cell_text(cell, "\n" if index in texts else ","))
        }
        self.extra: dict[str, str] = {}
        #: What the row says, in the form that is hashed.
        self.said: dict[str, Any] = {}
        self.not_understood: list[str] = []
        listing = (self.unused.get(index, "") for index in row.layout.summaries)
        self._summaries = [text for text in listing if len(text) > 4 and is_summary(text)]

    def take_description(self) -> str:
        """What stands under `职位详情` is often only a link to the description."""
        layout, cells = self.row.layout, self.unused
        if links := tuple(index for index in layout.texts if is_link(cells.get(index, ""))):
            self.fields = {**self.fields, "url": (*self.fields.get("url", ()), *links)}
            cells = {index: text for index, text in cells.items() if index not in links}
        text, used = joined_text(layout, cells)
        for index in used:
            del self.unused[index]
        return text

    def filled(self, field: str) -> list[int]:
        """The field's columns that are not blank and not yet used, best first."""
        return [index for index in self.fields[field] if index in self.unused] if field in self.fields else []

    def take(self, field: str) -> str:
        for index in self.fields.get(field, ()):
            if index in self.unused:
                return self.unused.pop(index)
        return ""

    def label(self, field: str) -> str | None:
        """A field that is stored as it was typed."""
        if (typed := self.take(field)) and (text := self.stored[typed]):
            self.said[field] = comparable(text)
            return text
        return None

    def parsed(self, field: str, parse: Callable[..., Any], *context: Any) -> Any:
        """The value of the first of the field's cells that can be read."""
        first = None
        for index in self.fields.get(field, ()):
            if typed := self.unused.get(index):
                if len(typed) <= SHORT and (value := parse(typed, *context)) is not None:
                    # Spreadsheets respell dates and codes. Other fields say more as typed: 北京-海淀区.
                    self.note(field, self.unused.pop(index), value if context or field == "stock_code" else None)
                    return value
                first = index if first is None else first
        if first is not None:
            self.note_unread(field, self.unused.pop(first))
        return None

    def summarised(self, field: str, parse: Callable[[str], Any]) -> Any:
        """As `parsed`. Without a cell of its own, the field may be in one such as `北京 | 3-4年经验 | 本科`."""
        if (value := self.parsed(field, parse)) is not None or field in self.extra or not self._summaries:
            return value
        return next((found for found in map(parse, self._summaries) if found is not None), None)

    def note(self, field: str, typed: str, meaning: Any = None) -> None:
        if text := self.stored[typed]:
            self.extra[field] = text
        if text or meaning is not None:
            self.said[field] = comparable(text or "", self.habits.day_first) if meaning is None else meaning

    def note_unread(self, field: str, typed: str, stated: str | None = None) -> None:
        self.note(field, typed)
        if len(typed) > SHORT or not _states_nothing(field, stated or typed):
            self.not_understood.append(field)

    def stored_id(self, typed: str) -> str:
        """Masking would spoil an id that looks like a telephone number."""
        return typed if _TOKEN.fullmatch(typed) else self.stored[typed] or ""

    def note_the_rest(self) -> None:
        for index, typed in self.unused.items():
            name = self.row.layout.kept[index]
            key, is_id, is_date = _column(name[:SHORT])
            if text := self.stored_id(typed) if is_id else self.stored[typed]:
                shown = self.stored[name] or ""
                self.extra[f"{shown} (column)" if shown in self.extra else shown] = text
                self.said[key] = comparable(text, self.habits.day_first, dated=is_date)


@remembered
def _column(name: str) -> tuple[str, bool, bool]:
    """What an unknown column is called in hashes, and whether it holds ids or dates."""
    key = header_key(name)
    return f".{key}", bool(_ID_HEADER.search(key)), bool(_DATE_HEADER.search(key))
