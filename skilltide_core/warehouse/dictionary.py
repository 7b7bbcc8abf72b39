"""The data dictionary: `python -m skilltide_core.warehouse.dictionary > docs/tables.md`."""

import duckdb
import pyarrow as pa

from skilltide_core.warehouse.tables import INTERNAL, PUBLIC, VIEWS, Table, View

_PREAMBLE = """\
# Data dictionary

`skilltide sql` queries these tables and views. [Counting](counting.md) defines postings, reposts and months.
This page is generated from `skilltide_core/warehouse/tables.py` by `python -m skilltide_core.warehouse.dictionary`.
"""
_INTERNAL = """\
## Internal tables

These, and any column of a table's files that is not listed above, are for skilltide's own use and may change.

| Table | Holds |
|---|---|
"""


def dictionary() -> str:
    internal = "".join(f"| `{table.name}` | {table.meaning} |\n" for table in INTERNAL)
    return "\n".join([_PREAMBLE, *map(_section, PUBLIC), *map(_section, VIEWS), _INTERNAL + internal])


def _section(table: Table | View) -> str:
    types = duckdb.from_arrow(pa.schema(table.columns).empty_table()).types
    rows = "".join(
        f"| `{field.name}` | {str(kind).lower()} | {field.metadata[b'comment'].decode()} |\n"
        for field, kind in zip(table.columns, types, strict=True)
    )
    title = f"`{table.name}` (view)" if isinstance(table, View) else f"`{table.name}`"
    return f"## {title}\n\n{table.meaning}\n\n| Column | Type | Meaning |\n|---|---|---|\n{rows}"


if __name__ == "__main__":
    print(dictionary(), end="")
