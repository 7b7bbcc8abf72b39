"""Excel and OpenDocument workbooks. Each sheet is a table, and is held in memory while it is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, PasswordError, SheetTypeEnum

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import Overrides
from skilltide_core.postings.files.sources import Source
from skilltide_core.postings.files.table import Span, grid_rows
from skilltide_core.postings.limits import MAX_SHEET_CELLS
from skilltide_core.postings.rows import Reject, Row


@dataclass(frozen=True)
class Sheet:
    name: str
    source: Source
    sheet: str
    overrides: Overrides

    def spans(self, size: int) -> list[None]:
        return [None]

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        with _workbook(self.source) as workbook:
            sheet = workbook.get_sheet_by_name(self.sheet, load_merged_cells=True)
        if sheet.start is not None:
            yield from grid_rows(self.name, _filled_down(sheet), self.overrides)


def _filled_down(sheet: Any) -> Iterator[list[Any]]:
    """The sheet's rows. A cell that is merged over several, such as a company's name, stands in each."""
    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        merged = []
    tops: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merged:
        tops.setdefault(top, []).append((left - sheet.start[1], bottom))
    above: dict[int, tuple[Any, int]] = {}
    for position, cells in enumerate(sheet.iter_rows()):
        above = {column: (value, bottom) for column, (value, bottom) in above.items() if bottom >= position}
        for column, (value, _) in above.items() if above and any(cells) else ():
            cells[column] = value
        above |= {
            column: (cells[column], bottom) for column, bottom in tops.get(position, ()) if 0 <= column < len(cells)
        }
        yield cells


def open_sheets(source: Source, overrides: Overrides) -> list[Sheet]:
    with _workbook(source) as workbook:
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [
        Sheet(f"{source.name} [{name}]" if len(names) > 1 else source.name, source, name, overrides) for name in names
    ]


@contextmanager
def _workbook(source: Source) -> Iterator[Any]:
    try:
        with (
            source.open_seekable() as stream,
            CalamineWorkbook.from_filelike(stream) as workbook,
        ):
            yield workbook
    except PasswordError as error:
        raise SkilltideError(f"{source.name} is protected by a password.", "Save it without one.") from error
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise SkilltideError(
                f"{source.name} has a sheet of more than {MAX_SHEET_CELLS:,} cells, counting the empty ones.",
                "Delete stray cells far from the table, or save it as CSV.",
            ) from error
        raise source.damaged(error) from error
