"""Stata's format 118, which Stata 14 and later read. pandas writes it, from a whole table in memory."""

import re
import unicodedata
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.io.stata import StataParser
from pyarrow import types

from skilltide.exporting.columns import distinct, flattened, outside
from skilltide_core.errors import SkilltideError

_NAME_LENGTH, _LABEL_LENGTH, _MOST_VARIABLES = 32, 80, 32_767
#: Text longer than this many bytes is stored as strL, so that one long value does not widen every row.
_FIXED_WIDTH = 244
_SPELT_OUT = str.maketrans({"+": "p", "#": "sharp"})
_RESERVED = {*StataParser().RESERVED_WORDS, "_n", "_b", "_coef", "_cons", "_pi", "_pred", "_rc", "_skip", "strL"}
_NULLABLE = {pa.int8(): pd.Int8Dtype(), pa.int64(): pd.Int64Dtype()}


def write_dta(rows: pa.RecordBatchReader, path: Path) -> int:
    if len(rows.schema) > _MOST_VARIABLES:
        raise SkilltideError(f"A Stata file holds {_MOST_VARIABLES:,} variables, not {len(rows.schema):,}.")
    table, names = flattened(rows).read_all(), variable_names(rows.schema.names)
    labels = dict(zip(names, map(_label, table.schema), strict=True))
    columns = dict(zip(names, map(_storable, table.columns), strict=True))
    frame = pa.table(columns).to_pandas(types_mapper=_NULLABLE.get, date_as_object=False, deduplicate_objects=False)
    formats = {pa.date32(): "td", pa.timestamp("us"): "tc"}
    frame.to_stata(
        path,
        version=118,
        write_index=False,
        variable_labels=labels,
        convert_dates={name: formats[values.type] for name, values in columns.items() if values.type in formats},
        convert_strl=[name for name, values in columns.items() if _is_long_text(values)],
    )
    return len(frame)


def variable_names(names: list[str]) -> list[str]:
    """`C++` is `Cpp`, `C#` is `Csharp`, `.NET` is `dotNET`, and Chinese stays as it is."""
    return distinct(map(_variable_name, names), _NAME_LENGTH)


def _variable_name(column: str) -> str:
    spelt = re.sub(r"^\.", "dot", unicodedata.normalize("NFKC", column)).translate(_SPELT_OUT)
    name = "".join(sign if sign.isalpha() or sign in "0123456789" else "_" for sign in spelt) or "_"
    return f"_{name}" if name in _RESERVED or re.fullmatch(r"\d.*|str\d+|_", name) else name


def _label(field: pa.Field) -> str:
    meaning = (field.metadata or {}).get(b"comment", b"").decode().replace("`", "") or field.name
    return meaning if len(meaning) <= _LABEL_LENGTH else f"{meaning[: _LABEL_LENGTH - 1]}…"


def _storable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Stata has no infinity, no missing text but the empty one, and no whole numbers beyond a double's."""
    if types.is_boolean(values.type) or types.is_int8(values.type):
        return values.cast(pa.int8())
    if types.is_integer(values.type):
        values = values.cast(pa.string() if pc.any(outside(values, 2**53)).as_py() else pa.int64())
    if types.is_floating(values.type):
        return pc.if_else(pc.is_inf(values), None, values)
    if types.is_string(values.type):
        # A zero byte would end the text.
        return pc.replace_substring_regex(values, r"\x00", "\ufffd").fill_null("")
    return values


def _is_long_text(values: pa.ChunkedArray) -> bool:
    return types.is_string(values.type) and (pc.max(pc.binary_length(values)).as_py() or 0) > _FIXED_WIDTH
