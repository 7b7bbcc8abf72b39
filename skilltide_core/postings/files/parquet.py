"""Parquet, shared out by row group."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from skilltide_core.postings.columns import Overrides, layout_of
from skilltide_core.postings.files.sources import Source
from skilltide_core.postings.files.table import END, STREAM_PARTS, Span, check_width, fewer
from skilltide_core.postings.flatten import document_row
from skilltide_core.postings.rows import Reject, Row, is_filler

_BATCH_ROWS = 1024


@dataclass(frozen=True)
class ParquetTable:
    source: Source
    overrides: Overrides

    @property
    def name(self) -> str:
        return self.source.name

    def spans(self, size: int) -> list[Span]:
        with self._open() as file:
            groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        self.source.check_size(sum(group.total_byte_size for group in groups))
        cuts, start, filled = [0], 0, 0
        for group in groups:
            parts = min(STREAM_PARTS, round(group.total_byte_size / size)) or 1
            step = ceil(group.num_rows / parts) or 1
            cuts.extend(range(start + step, start + group.num_rows, step))
            start, filled = start + group.num_rows, filled + group.total_byte_size
            if 2 * filled >= size:
                cuts.append(start)
                filled = 0
        cuts = sorted({*cuts, start})
        spans = [Span(first, stop, first + 1) for first, stop in pairwise(cuts)]
        return fewer(spans) if self.source.packing else spans

    def rows(self, span: Span | None = None) -> Iterator[Row | Reject]:
        start, stop, _ = span or Span(0, END, 1)
        with self._open() as file:
            check_width(self.name, len(file.schema_arrow))
            sizes = (file.metadata.row_group(index).num_rows for index in range(file.num_row_groups))
            bounds = list(accumulate(sizes, initial=0))
            groups = [
                index for index in range(file.num_row_groups) if bounds[index] < stop and bounds[index + 1] > start
            ]
            at = bounds[groups[0]] if groups else stop
            for batch in file.iter_batches(_BATCH_ROWS, groups, use_threads=False) if groups else ():
                first, last = max(at, start), min(at + len(batch), stop)
                if first < last:
                    yield from self._batch_rows(batch.slice(first - at, last - first), first + 1)
                if (at := at + len(batch)) >= stop:
                    return

    def _batch_rows(self, batch: pa.RecordBatch, first: int) -> Iterator[Row | Reject]:
        names = tuple(batch.schema.names)
        layout, nested = layout_of(names, self.overrides), any(map(pa.types.is_nested, batch.schema.types))
        for number, cells in enumerate(zip(*map(_values, batch.columns), strict=True), first):
            if not is_filler(layout, cells):
                yield (
                    document_row(number, dict(zip(names, cells, strict=True)), self.overrides)
                    if nested
                    else Row(number, layout, cells)
                )

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        try:
            with self.source.open_seekable() as stream:
                yield pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        except (pa.ArrowException, UnicodeDecodeError, OverflowError) as error:
            raise self.source.damaged(error) from error


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_timestamp(column.type):  # Nanoseconds would come back as pandas' objects.
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    try:
        return list(
            column.to_pylist(maps_as_pydicts="lossy") if pa.types.is_nested(column.type) else column.to_pylist()
        )
    except UnicodeDecodeError:
        return list(column.cast(pa.large_binary()).to_pylist())
    except OverflowError:  # A date that stands for "never".
        return list(column.cast(pa.string()).to_pylist())
