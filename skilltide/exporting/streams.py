"""Going through all of history in bounded memory: a month at a time, and a batch of rows at a time."""

import warnings
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import duckdb
import pyarrow as pa

from skilltide.analyses.periods import Months
from skilltide.analyses.selection import Selection
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import POSTINGS

BATCH_ROWS = 8192


def limit_memory(selection: Selection) -> None:
    """What does not fit goes to disk. Each thread needs room of its own, so their number is limited too."""
    selection.snapshot.execute("SET memory_limit = '1500MB'")
    selection.snapshot.execute("SET threads = least(current_setting('threads'), 4)")


def streamed(result: duckdb.DuckDBPyConnection) -> pa.RecordBatchReader:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Arrow output on a DB-API result")
        rows: Any = result.to_arrow_reader(BATCH_ROWS)

    def batches(_open_until_read: duckdb.DuckDBPyConnection) -> Iterator[pa.RecordBatch]:
        try:
            yield from rows
        except (OSError, pa.ArrowException) as error:
            raise SkilltideError(*filter(None, str(error).splitlines())) from error

    return pa.RecordBatchReader.from_batches(rows.schema, batches(result))


def by_month(selection: Selection) -> Iterator[Selection]:
    """The selected postings of each month in order, then the undated ones. There is always at least one."""
    parts = sorted({file.part for file in selection.snapshot.files(POSTINGS)})
    dated = list(filter(Months().holds, parts))
    for month in dated:
        if selection.months is None or any(months.holds(month) for months in selection.months):
            yield _within(selection, [month])
    yield _within(selection, parts[len(dated) :])


def _within(selection: Selection, parts: Collection[str]) -> Selection:
    snapshot, files = copy(selection.snapshot), selection.snapshot.files
    snapshot.files = cache(lambda table: frozenset(file for file in files(table) if file.part in parts))
    return replace(selection, snapshot=snapshot)
