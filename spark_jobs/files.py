"""Parquet files as Spark's tasks read and write them, with Arrow. Texts cost a fraction of what they do in Java."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.tables import PART

Item = TypeVar("Item")

#: Columns that say where a row lies: what `address` gives for its file, and its number there.
FILE, ROW = "in_file", "at_row"
DROPPED = "dropped"

#: About how much a task holds in memory at once, and so the most that a file holds.
CHUNK_BYTES = 96 << 20
#: Reading one row of a file means reading its group.
_GROUP_BYTES = 8 << 20
#: These seldom repeat, so dictionaries and ranges of values would only cost time.
_FREE_TEXT = {"description", "extra", "url", "sketch", "observation_id", "text_id"}


@dataclass(frozen=True)
class Outlet:
    """A new folder that any task may write to. Only the files that a finished task reports are ever used."""

    folder: Path
    #: None for scratch files, which have the columns that they are given.
    schema: pa.Schema | None = None

    def write(self, rows: pa.Table, part: str = "") -> list[DataFile]:
        """One file, or none for no rows."""
        if not len(rows):
            return []
        if self.schema:
            rows = rows.select(self.schema.names).cast(self.schema)
        path = self.folder / (f"{PART}={part}" if part else "") / f"{uuid.uuid4().hex}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        coded = [leaf for field in rows.schema for leaf in _leaves(field.name, field.type) if leaf not in _FREE_TEXT]
        pq.write_table(
            rows,
            path,
            row_group_size=1 + len(rows) // (1 + rows.nbytes // _GROUP_BYTES),
            compression="zstd" if self.schema else "lz4",
            use_dictionary=coded,
            write_statistics=coded,
            dictionary_pagesize_limit=_GROUP_BYTES,
            store_schema=False,
        )
        return [DataFile(path, part, path.stat().st_size, len(rows))]

    def write_parts(self, rows: pa.Table) -> list[DataFile]:
        """A file for each value of the column `PART`."""
        return [file for part, held in split(rows, PART) for file in self.write(held.drop_columns(PART), part)]


def _leaves(name: str, kind: pa.DataType) -> list[str]:
    """What Parquet calls the columns that hold a field."""
    if pa.types.is_list(kind):
        return _leaves(f"{name}.list.element", kind.value_type)
    if pa.types.is_struct(kind):
        return [leaf for field in kind for leaf in _leaves(f"{name}.{field.name}", field.type)]
    return [name]


def address(file: DataFile) -> str:
    """The last two parts of a file's path, which no other file has, and which URIs spell as they are."""
    return "/".join(file.path.parts[-2:])


def count(files: Iterable[DataFile]) -> int:
    return sum(file.rows for file in files)


def read_file(file: DataFile, schema: pa.Schema) -> pa.Table:
    with pq.ParquetFile(file.path) as stored:
        return stored.read(schema.names, use_threads=False).cast(schema)


def read_rows(file: DataFile, schema: pa.Schema, rising: pa.ChunkedArray) -> Iterator[pa.Table]:
    """The rows with these numbers. Groups that hold none are not read."""
    numbers = rising.to_numpy()
    with pq.ParquetFile(file.path) as stored:
        first = 0
        for group in range(stored.num_row_groups):
            stop = first + stored.metadata.row_group(group).num_rows
            if len(within := numbers[slice(*np.searchsorted(numbers, [first, stop]))]):
                yield stored.read_row_group(group, schema.names, use_threads=False).take(within - first).cast(schema)
            first = stop


def unpacked_bytes(file: DataFile) -> int:
    """Roughly how much memory the file's rows take."""
    footer = pq.read_metadata(file.path)
    return sum(footer.row_group(group).total_byte_size for group in range(footer.num_row_groups))


def packed(items: Iterable[Item], size: Callable[[Item], int], limit: int = CHUNK_BYTES) -> Iterator[list[Item]]:
    """The items in order, in lists that pass the limit only if a single item does."""
    held: list[Item] = []
    total = 0
    for item in items:
        if (total := total + (own := size(item))) > limit and held:
            yield held
            held, total = [], own
        held.append(item)
    if held:
        yield held


def bundles(files: Iterable[DataFile]) -> list[list[DataFile]]:
    """Each partition's files, smallest first, in lists that would fit into one file."""
    parts = groupby(sorted(files, key=lambda file: (file.part, file.rows, file.path)), lambda file: file.part)
    return [bundle for _, held in parts for bundle in packed(held, unpacked_bytes)]


def chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    return map(pa.Table.from_batches, packed(batches, lambda batch: batch.nbytes))


def split(rows: pa.Table, column: str) -> Iterator[tuple[Any, pa.Table]]:
    """Each value of a column with its rows, in their order."""
    values = rows[column].combine_chunks().dictionary_encode()
    codes = values.indices.to_numpy()
    if (codes[1:] < codes[:-1]).any():
        rows = rows.take(np.argsort(codes, kind="stable"))
    sizes = np.bincount(codes)
    for value, stop, size in zip(values.dictionary.to_pylist(), np.cumsum(sizes), sizes, strict=True):
        yield value, rows.slice(stop - size, size)


def sorted_by(rows: pa.Table, column: str) -> pa.Table:
    """For a column of few distinct texts. Ranking those is several times as quick as comparing every row's."""
    values = rows[column].combine_chunks().dictionary_encode(null_encoding="encode")
    return rows.take(np.argsort(pc.rank(values.dictionary).to_numpy()[values.indices.to_numpy()]))


def edited(rows: pa.Table, edits: pa.Table) -> pa.Table:
    """Each edit names a `ROW`. Unless it is `DROPPED`, that row takes the edit's values in the columns both have."""
    edits = edits.filter(edits[ROW].is_valid())
    untouched = np.ones(len(rows), bool)
    untouched[edits[ROW].to_numpy()] = False
    edits = edits.filter(pc.invert(edits[DROPPED]))
    if not len(edits):
        return rows.filter(untouched)
    columns = [edits[name] if name in edits.column_names else rows[name].take(edits[ROW]) for name in rows.column_names]
    return pa.concat_tables([rows.filter(untouched), pa.table(columns, schema=rows.schema)])
