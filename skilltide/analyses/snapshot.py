"""The tables of one published run, opened only when a query names them."""

import glob
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from typing import Any, Self

import duckdb

from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.reading import add_view, connect
from skilltide_core.warehouse.tables import (
    POSTING_COUNTS,
    SKILL_COUNTS,
    SKILL_SUMS,
    STRATA,
    YEARLY_SUMS,
    Table,
    year_of,
)
from skilltide_core.warehouse.warehouse import Warehouse

_PARAMETER = re.compile(r"\$(value_\d+)")


class Snapshot:
    """Queries are put together from SQL fragments. A value goes into one only through `bind`, as a parameter."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.run = run = warehouse.require_published()
        self.connection = connect(warehouse, run, ())
        self.connection.execute("SET parquet_metadata_cache = true")
        self.files = cache(lambda table: warehouse.files(table, run))
        self._values: dict[str, Any] = {}
        self._distinct: dict[str, list[str]] = {}

    def within(self, parts: Collection[str]) -> Self:
        """Only these partitions of each table. Yearly sums do not hold for them, so no sums are used."""
        narrowed = copy(self)
        narrowed.files = cache(
            lambda table: frozenset(
                file for file in self.files(table) if file.part in parts and table is not SKILL_SUMS
            )
        )
        return narrowed

    def limit_memory(self) -> None:
        """What does not fit goes to disk. Each thread needs room of its own, so their number is limited too."""
        self.execute("SET memory_limit = '1500MB'")
        self.execute("SET threads = least(current_setting('threads'), 4)")

    def table(self, table: Table, keep: Callable[[str], bool] | None = None) -> str:
        """What follows FROM for the table, working columns included, or for the partitions that `keep` accepts."""
        every = sorted(self.files(table))
        if not every:
            add_view(self.connection, table.name, table, (), working_columns=True)
            return table.name
        files = [file for file in every if not keep or keep(file.part)]
        return f"(FROM {self._parquet(files or every[:1])} WHERE {bool(files)})"

    def _parquet(self, files: Sequence[DataFile]) -> str:
        paths = self.bind([glob.escape(str(file.path)) for file in files])
        # Left to itself DuckDB guesses a table's size from its first file, and then builds joins on the larger side.
        size = f"explicit_cardinality = {sum(file.rows for file in files)}"
        return f"read_parquet({paths}, hive_partitioning = false, {size})"

    def skill_counts(self, columns: Iterable[str] = (), keep: Callable[[str], bool] = bool) -> str:
        """The fewest rows of counts by skill that tell these columns apart, in the partitions that `keep` accepts."""
        needed = tuple(set(columns).difference(STRATA))
        if not self.files(SKILL_SUMS):  # A warehouse of format 1 has none.
            return self.table(SKILL_COUNTS, keep)
        parts = {file.part for file in self.files(SKILL_COUNTS) if keep(file.part)}
        if level := next((level for level, by in YEARLY_SUMS.items() if by == needed), None):
            whole = {year for year in map(year_of, parts) if all(keep(f"{year}-{n:02}") for n in range(1, 13))}
            parts = {f"{level}-{year_of(part)}" if year_of(part) in whole else part for part in parts}
        if needed in ((), ("month",)):
            return self.table(SKILL_SUMS, parts.__contains__)
        years = self.table(SKILL_SUMS, lambda part: part in parts and year_of(part) in YEARLY_SUMS)
        return f"(FROM {years} UNION ALL FROM {self.table(SKILL_COUNTS, parts.__contains__)})"

    def bind(self, value: Any) -> str:
        name = f"value_{len(self._values)}"
        self._values[name] = value
        return f"${name}"

    def one_of(self, column: str, values: Iterable[Any]) -> str:
        """A condition that the column holds one of the values."""
        listed = ", ".join(map(self.bind, values))
        return f"{column} IN ({listed})" if listed else "false"

    def listing(self, key: Sequence[str], keys: Collection[Sequence[str | None]], **numbers: Sequence[int]) -> str:
        """What follows JOIN, to add columns of whole numbers to the rows with these keys. Null matches null."""
        columns = [
            *(
                f"unnest({self.bind([row[at] for row in keys])}::VARCHAR[]) AS its_{name}"
                for at, name in enumerate(key)
            ),
            *(f"unnest({self.bind(list(values))}::BIGINT[]) AS {name}" for name, values in numbers.items()),
        ]
        return f"(SELECT {', '.join(columns)}) ON {' AND '.join(f'{c} IS NOT DISTINCT FROM its_{c}' for c in key)}"

    def execute(self, query: str) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(query, {name: self._values[name] for name in _PARAMETER.findall(query)})

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.execute(query).fetchall()

    def few_rows(self, files: Sequence[DataFile], columns: str, condition: str) -> Iterator[tuple[Any, ...]]:
        """The rows are found first. Asked in one query, DuckDB would decode these columns for every row."""
        if files:
            places = f"SELECT file_index, list(file_row_number) FROM {self._parquet(files)} WHERE {condition}"
            for index, numbers in self.rows(f"{places} GROUP BY 1"):
                wanted = f"file_row_number IN ({', '.join(map(str, numbers))})"
                yield from self.rows(f"SELECT {columns} FROM {self._parquet([files[index]])} WHERE {wanted}")

    def keep(self, query: str) -> str:
        """The name of a temporary table with the query's rows, for a result that is read more than once."""
        name = f"kept_{self.bind(None)[1:]}"
        self.execute(f"CREATE TEMPORARY TABLE {name} AS {query}")
        return name

    def distinct(self, column: str) -> list[str]:
        """The values that a column of `posting_counts` has, commonest first."""
        if column not in self._distinct:
            counted = f"FROM {self.table(POSTING_COUNTS)} WHERE {column} IS NOT NULL GROUP BY 1"
            rows = self.rows(f"SELECT {column} {counted} ORDER BY sum(postings) DESC, 1")
            self._distinct[column] = [value for (value,) in rows]
        return self._distinct[column]
