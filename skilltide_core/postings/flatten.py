"""A nested document as a row, whose columns are named `company.name` and so on."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from skilltide_core.postings.columns import Overrides, layout_of
from skilltide_core.postings.limits import MAX_COLUMNS, MAX_NESTING
from skilltide_core.postings.rows import Reject, Row

_PLAIN = frozenset({str, int, float, bool, type(None)})
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_WRAPPED = ("$oid", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal", "$uuid", "$symbol")


class _PastLimitError(Exception):
    pass


def document_row(number: int, document: Any, overrides: Overrides, *, utc: bool = False) -> Row | Reject:
    """`utc` says that times without a zone are in UTC, as BSON's are."""
    if not isinstance(document, dict | Mapping):
        return Reject(number, "not a JSON object", "")
    if _PLAIN.issuperset(map(type, document.values())) and len(document) <= MAX_COLUMNS:
        return Row(number, layout_of(tuple(map(str, document)), overrides), list(document.values()))
    flat: dict[str, list[Any]] = {}
    try:
        _collect(flat, "", document, 0, utc)
    except _PastLimitError as error:
        return Reject(number, str(error), "")
    cells = [values[0] if len(values) == 1 else values for values in flat.values()]
    return Row(number, layout_of(tuple(flat), overrides), cells)


def _collect(flat: dict[str, list[Any]], path: str, value: Any, depth: int, utc: bool) -> None:
    if depth > MAX_NESTING:
        raise _PastLimitError(f"nested more than {MAX_NESTING} levels deep")
    if len(flat) >= MAX_COLUMNS:
        raise _PastLimitError(f"more than {MAX_COLUMNS:,} fields")
    if type(value) in _PLAIN:
        flat.setdefault(path, []).append(value)
    elif isinstance(value, list | tuple):
        for item in value or [None]:
            _collect(flat, path, item, depth + 1, utc)
    elif not isinstance(value, Mapping):
        naive = utc and isinstance(value, datetime) and value.tzinfo is None
        flat.setdefault(path, []).append(value.replace(tzinfo=UTC) if naive else value)
    elif path and len(value) == 1 and (key := next(iter(value))) in ("$date", *_WRAPPED):
        _collect(flat, path, _date(value[key]) if key == "$date" else value[key], depth + 1, utc)
    else:
        for key, inner in value.items():
            _collect(flat, f"{path}.{key}" if path else str(key), inner, depth + 1, utc)


def _date(value: Any) -> Any:
    """What `mongoexport` writes under `$date`: ISO text, or milliseconds since 1970."""
    try:
        return _EPOCH + timedelta(milliseconds=int(value["$numberLong"] if isinstance(value, Mapping) else value))
    except (KeyError, TypeError, ValueError, OverflowError):
        return value
