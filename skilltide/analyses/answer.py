"""What an analysis returns: typed columns and rows, which need no pandas until a DataFrame is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from skilltide_core.errors import SkilltideError

if TYPE_CHECKING:
    import pandas as pd

#: A share is flagged as `small` when it rests on fewer postings than this, or on fewer that ask for the skill.
LEAST_POSTINGS = 30
LEAST_ASKING = 5

_DTYPES = {str: "object", float: "float64", int: "int64", bool: "bool", list: "object"}
_NULLABLE_DTYPES = _DTYPES | {int: "Int64", bool: "boolean"}


@dataclass(frozen=True)
class Answer:
    #: Each column's name and Python type. Any value may be None.
    columns: Mapping[str, type]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def only(self, *names: str) -> Self:
        """Those of the named columns that it has."""
        columns = {name: self.columns[name] for name in names if name in self.columns}
        return type(self)(columns, [tuple(record[name] for name in columns) for record in self.records()])

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        series = {}
        for index, (name, kind) in enumerate(self.columns.items()):
            values = [row[index] for row in self.rows]
            series[name] = pd.Series(values, dtype=(_NULLABLE_DTYPES if None in values else _DTYPES)[kind])
        return pd.DataFrame(series)


def is_small(postings: float, total_postings: float) -> bool:
    return bool(postings < LEAST_ASKING or total_postings < LEAST_POSTINGS)


def row_limit(limit: int | None) -> int | None:
    """The limit for a slice or a LIMIT clause. None and 0 both mean every row."""
    if limit is not None and limit < 0:
        raise SkilltideError(f"The limit is {limit}.", "Give a number of rows, or 0 for all.")
    return limit or None
