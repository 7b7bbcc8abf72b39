"""The tables of one run as DuckDB views. This needs no Java."""

import glob
import uuid
from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import gettempdir

import duckdb

from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.runs import Run
from skilltide_core.warehouse.tables import POSTING_COUNTS, PUBLIC, SKILL_COUNTS, VIEWS, Table
from skilltide_core.warehouse.warehouse import Warehouse


def database(**limits: str | int) -> duckdb.DuckDBPyConnection:
    # DuckDB makes this folder only if it has to spill, and then removes it.
    spill = str(Path(gettempdir(), f"skilltide-{uuid.uuid4().hex}"))
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": spill, **limits})
    connection.execute("SET enable_progress_bar = false")
    return connection


def connect(warehouse: Warehouse, run: Run, tables: Iterable[Table] = PUBLIC) -> duckdb.DuckDBPyConnection:
    connection = database()
    tables = tuple(tables)
    for table in tables:
        add_view(connection, table.name, table, warehouse.files(table, run))
    if SKILL_COUNTS in tables and POSTING_COUNTS in tables:
        for view in VIEWS:
            connection.execute(f"CREATE VIEW {view.name} AS {view.query}")
    return connection


def scan(connection: duckdb.DuckDBPyConnection, files: Iterable[DataFile]) -> duckdb.DuckDBPyRelation:
    return connection.read_parquet([glob.escape(str(file.path)) for file in sorted(files)], hive_partitioning=False)


def add_view(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    table: Table,
    files: Collection[DataFile],
    *,
    working_columns: bool = False,
) -> None:
    rows = scan(connection, files) if files else connection.from_arrow(table.schema.empty_table())
    columns = table.schema if working_columns else table.columns
    rows.select(*(f'"{field.name}"' for field in columns)).create_view(name)
