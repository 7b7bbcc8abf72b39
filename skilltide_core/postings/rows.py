"""A row as a reader finds it, before anything in it is parsed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from skilltide_core.postings.columns import Layout, is_spelling

#: Characters of a rejected row that are worth masking; fewer are stored.
EXCERPT = 1000
#: The first batch of a table is also the sample for its habits, on which ids depend.
_BATCH_ROWS = 2000
_BATCH_CHARACTERS = 8_000_000
_SUMMARY_WORDS = re.compile(r"经验|經驗|[0-9]年|本科|大专|硕士|博士|中专|高中|学历|招.{1,3}人|全职|兼职")
_PROSE = re.compile(r"[。；;：:]|熟|负责|精通|掌握|具[有备]|能力|优先|相关")
_NO_TEXT = frozenset({"不拘", "不限", "未填写", "未填寫"})


class Row(NamedTuple):
    number: int
    layout: Layout
    #: One for each column: text, a number, a date, a list of these, or None.
    cells: Sequence[Any]


class Reject(NamedTuple):
    number: int
    reason: str
    #: Without contact columns, but not yet masked.
    content: str


def as_text(value: Any, joint: str = ",") -> str:
    """A cell as it would stand in a CSV file."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, list):
        return joint.join(filter(None, map(as_text, value)))
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def excerpt(layout: Layout, cells: Sequence[Any]) -> str:
    """The start of a row, without the cells that hold contact details or may have slid out of such a column."""
    missing = len(layout.names) - len(cells)
    if missing and layout.contacts:
        cells = cells[: max(0, min(layout.contacts) - max(0, missing))]
    shown = (as_text(cell)[:EXCERPT] for index, cell in enumerate(cells) if index not in layout.contacts)
    return ",".join(shown)[:EXCERPT]


def is_summary(cell: str) -> bool:
    """Whether a cell is the line of facts under a job's title: `北京 | 3-4年经验 | 本科 | 招若干人`."""
    return len(cell) < 100 and len(_SUMMARY_WORDS.findall(cell)) > 1 and not _PROSE.search(cell)


def is_link(cell: str) -> bool:
    return cell.startswith(("http://", "https://")) and len(cell.split(maxsplit=1)) == 1 and cell.isascii()


def joined_text(layout: Layout, cells: Mapping[int, str]) -> tuple[str, list[int]]:
    """The description, duties and requirements as one text, and which of the filled `cells` that accounts for."""
    used = [index for index in layout.fields.get("description", ()) if index in cells]
    if layout.further_texts:
        used = [index for index in used if index not in layout.summaries or not is_summary(cells[index])]
    parts = [cells[index] for index in used[:1]]
    used = [index for index in used if cells[index] == parts[0]]
    for index in layout.further_texts:
        if part := cells.get(index):
            used.append(index)
            if part not in _NO_TEXT and not any(part in earlier for earlier in parts):
                parts.append(part)
    return "\n".join(parts), used


def is_filler(layout: Layout, cells: Sequence[Any]) -> bool:
    """Whether a table's row is empty, a rule of dashes, or the header again, in this language or another."""
    text = cells[layout.texts[0]] if layout.texts and layout.texts[0] < len(cells) else ""
    if isinstance(text, str) and len(text) > 40 and text[:40].strip(" -=_"):
        return False
    stripped = (as_text(cell).strip(" \t\r\n-=_`\ufeff\x1a") for cell in cells)
    filled = {index: cell for index, cell in enumerate(stripped) if cell}
    names = layout.names
    if all(index < len(names) and cell.lower() == names[index].strip("_").lower() for index, cell in filled.items()):
        return True
    return (
        isinstance(text, str) and is_spelling(text) and sum(map(is_spelling, filled.values())) > max(2, len(filled) / 2)
    )


def batches(rows: Iterable[Row | Reject], characters: int = _BATCH_CHARACTERS) -> Iterator[list[Row | Reject]]:
    """Lists of a few thousand rows, or fewer where they are long."""
    batch: list[Row | Reject] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum([len(cell) for cell in row.cells if type(cell) is str]) if isinstance(row, Row) else 0
        if len(batch) >= _BATCH_ROWS or size > characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
