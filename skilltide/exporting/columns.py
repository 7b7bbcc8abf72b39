"""Column names and types, as the writers need them."""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from skilltide.exporting.cells import distinct, to_json
from skilltide_core.errors import SkilltideError


def tidied(rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """With distinct names, and without the types that only mean something to DuckDB or pandas."""
    names = distinct(rows.schema.names)
    fields = [
        field.with_name(name).with_type(_tidy(field.type)) for field, name in zip(rows.schema, names, strict=True)
    ]
    return _converted(rows, pa.schema(fields), pc.cast)


def flattened(rows: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """As text, numbers, truth values, dates and times only. Lists become JSON."""
    return _converted(rows, pa.schema([field.with_type(_flat(field.type)) for field in rows.schema]), _flatten)


def outside(values: pa.Array, bound: int) -> pa.Array:
    """Which whole numbers have at least this size, and so would lose digits in a format that stores floats."""
    return pc.greater_equal(pc.abs(values.cast(pa.float64(), safe=False)), float(bound))


def _tidy(kind: pa.DataType) -> pa.DataType:
    if types.is_dictionary(kind):
        return _tidy(kind.value_type)
    if types.is_null(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return pa.string()
    # This is how DuckDB hands over a sum of whole numbers.
    return pa.int64() if kind == pa.decimal128(38, 0) else kind


def _flat(kind: pa.DataType) -> pa.DataType:
    if types.is_floating(kind) or types.is_decimal(kind):
        return pa.float64()
    if types.is_timestamp(kind):
        return pa.timestamp("us")
    return kind if types.is_integer(kind) or types.is_boolean(kind) or types.is_date32(kind) else pa.string()


def _flatten(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if types.is_string(kind) and values.type != kind:
        text = (lambda value: to_json(value).decode()) if types.is_nested(values.type) else str
        return pa.array([None if value is None else text(value) for value in values.to_pylist()], kind)
    if types.is_timestamp(kind):
        values = pc.local_timestamp(values)
    values = values.cast(kind, safe=False)
    return pc.if_else(pc.is_nan(values), None, values) if types.is_floating(kind) else values


def _converted(
    rows: pa.RecordBatchReader, schema: pa.Schema, convert: Callable[[pa.Array, pa.DataType], pa.Array]
) -> pa.RecordBatchReader:
    def column(values: pa.Array, field: pa.Field) -> pa.Array:
        try:
            return convert(values, field.type)
        except pa.ArrowInvalid as error:
            raise SkilltideError(f"Cannot export the column {field.name}: {error}", "Cast it to text.") from error

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in rows:
            yield pa.record_batch(list(map(column, batch.columns, schema)), schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())
