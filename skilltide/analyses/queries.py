"""A user's own SQL on the published tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any

import duckdb

from skilltide_core.errors import SkilltideError
from skilltide_core.settings import load_settings
from skilltide_core.warehouse.reading import connect
from skilltide_core.warehouse.tables import POSTING_COUNTS, PUBLIC, SKILL_COUNTS, VIEWS, Table
from skilltide_core.warehouse.warehouse import Warehouse

_NAMES = {table.name: {table} for table in PUBLIC} | {view.name: {POSTING_COUNTS, SKILL_COUNTS} for view in VIEWS}
_ASKS_FOR_CATALOGUE = re.compile(r"\b(?:show|pragma|information_schema|duckdb_\w+|sqlite_\w+|pg_\w+|query\w*)\b")


@contextmanager
def run_query(
    query: str,
    parameters: Sequence[Any] | Mapping[str, Any] | None = None,
    warehouse: str | PathLike[str] | None = None,
) -> Iterator[duckdb.DuckDBPyConnection]:
    """The result, to be fetched inside the block, where any error of DuckDB's becomes a `SkilltideError`."""
    stored = Warehouse(load_settings(warehouse=warehouse).warehouse)
    run = stored.require_published()
    try:
        with connect(stored, run, _tables_in(query.lower())) as connection:
            if not connection.extract_statements(query):
                raise SkilltideError("The query is empty.", f"Tables: {', '.join(_NAMES)}")
            # Otherwise a mistyped table name could be taken for one of our Python variables.
            connection.execute("SET python_enable_replacements = false")
            yield connection.execute(query, parameters)
    except duckdb.Error as error:
        lines = [line for line in str(error).splitlines() if line.strip()]
        if "Table with name" in lines[0]:
            lines = [lines[0], f"Tables: {', '.join(_NAMES)}"]
        raise SkilltideError(*lines) from error


def _tables_in(query: str) -> set[Table]:
    """Opening a table takes time, so only those that the query may name are opened."""
    if _ASKS_FOR_CATALOGUE.search(query):
        return set(PUBLIC)
    return {table for word in re.findall(r"\w+", query) for table in _NAMES.get(word, ())}
