"""A query's rows, a batch at a time."""

import warnings
from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa

from skilltide_core.errors import SkilltideError

BATCH_ROWS = 8192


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
