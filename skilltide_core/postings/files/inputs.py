"""Files as inputs to a run, each in pieces that workers read on their own."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

import xxhash

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files.folders import data_files
from skilltide_core.postings.files.formats import Found, posting_tables
from skilltide_core.postings.files.sources import Source
from skilltide_core.postings.files.table import Span, Table
from skilltide_core.postings.limits import MEGABYTE
from skilltide_core.postings.record import Input, ReadOptions
from skilltide_core.postings.rows import Row, batches

if TYPE_CHECKING:
    import pyarrow as pa

    from skilltide_core.postings.habits import Habits

log = logging.getLogger("skilltide")

PIECE_BYTES = 16 * MEGABYTE
_REFUSALS_SHOWN = 20

One = TypeVar("One", bound=Input)
Item = TypeVar("Item")


@dataclass(frozen=True)
class FilePiece:
    table: Table
    span: Span | None
    options: ReadOptions
    habits: "Habits"

    def read(self) -> Iterator["pa.RecordBatch"]:
        from skilltide_core.postings.normalise import normalise

        for rows in batches(self.table.rows(self.span)):
            yield normalise(rows, self.table.name, self.options, self.habits)


@dataclass(frozen=True)
class FileInput:
    source: Source
    options: ReadOptions
    #: With other files beside it, `--map` may be meant for those.
    alone: bool = True

    @property
    def name(self) -> str:
        return self.source.name

    def identity(self) -> str:
        with self.source.open() as stream:
            return hashlib.file_digest(cast(BufferedReader, stream), xxhash.xxh3_128).hexdigest()

    def tables(self) -> Iterator[Found]:
        return posting_tables(self.source, self.options, strict_map=self.alone)

    def pieces(self, size: int = PIECE_BYTES) -> list[FilePiece]:
        tables = map(self.whole, self.tables())
        return [replace(whole, span=span) for whole in tables for span in whole.table.spans(size)]

    def whole(self, found: Found) -> FilePiece:
        """One of the file's tables as a single piece."""
        from skilltide_core.postings.habits import find_habits

        sample = [row for row in found.sample if isinstance(row, Row)]
        habits = find_habits(sample, (row for row in found.rest if isinstance(row, Row)))
        if habits.unsettled:
            log.warning(
                "%s has dates such as 03/04/2024, and none that shows whether the day or the month comes first. "
                "Those postings stay undated: save the dates as YYYY-MM-DD.",
                found.table.name,
            )
        for field in sorted(habits.shared_fields):
            log.info("In %s different jobs have the same %s, so it identifies none of them.", found.table.name, field)
        return FilePiece(found.table, None, self.options, habits)


def open_files(paths: Sequence[Path], options: ReadOptions) -> list[FileInput]:
    """One input for each file named, and for each data file in the folders named."""
    files = {path.resolve(): path for given in paths for path in data_files(Path(given))}
    return [FileInput(source_at(path), options, len(files) == 1) for path in files.values()]


def from_each(inputs: Iterable[One], read: Callable[[One], Iterable[Item]]) -> Iterator[Item]:
    """All that `read` gives for each input. Files that cannot be read are refused together, at the end."""
    refusals = []
    for one in inputs:
        try:
            yield from read(one)
        except SkilltideError as error:
            if not isinstance(one, FileInput) or one.alone:
                raise
            refusals.append(str(error).replace("\n", "\n  "))
    if refusals:
        raise SkilltideError(
            f"{len(refusals):,} of the files cannot be read.",
            *refusals[:_REFUSALS_SHOWN],
            *["..."] * (len(refusals) > _REFUSALS_SHOWN),
            "To load the others, move these out of the folder or leave their names out.",
        )


def source_at(path: Path) -> Source:
    if not path.exists():
        raise SkilltideError(f"{path} does not exist.")
    if not path.is_file():
        raise SkilltideError(f"{path} is not an ordinary file.", "Save the postings to a file, and name that.")
    return Source(os.fsencode(path).decode(errors="replace"), path.resolve())
