"""Stata's format 118, which Stata 14 and later read. It is written from a whole table in memory."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat
from pandas.io.stata import StataParser
from pyarrow import types

from skilltide.exporting.cells import distinct
from skilltide.exporting.columns import flattened, outside
from skilltide_core.errors import SkilltideError

_NAME_LENGTH, _LABEL_LENGTH, _MOST_VARIABLES = 32, 80, 32_767
#: Writing takes up to twice the size of the rows, and Stata too holds a whole file in memory.
MOST_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 3
_SPELT_OUT = str.maketrans({"+": "p", "#": "sharp"})
_WHOLE_NUMBERS = ((2_147_483_621, pa.int32()), (2**53, pa.float64()))
_FORMATS = {pa.date32(): "%td", pa.timestamp("us"): "%tc"}
#: Stata counts days and milliseconds from 1960.
_DAYS_TO_1970 = 3653
_RESERVED = {*StataParser().RESERVED_WORDS, "strL"}


def write_dta(rows: pa.RecordBatchReader, path: Path) -> int:
    if len(rows.schema) > _MOST_VARIABLES:
        raise SkilltideError(f"A Stata file holds {_MOST_VARIABLES:,} variables, not {len(rows.schema):,}.")
    rows, names = flattened(rows), variable_names(rows.schema.names)
    frame = pd.DataFrame(dict(zip(names, _columns(rows), strict=True)), copy=False)
    formats = {name: _FORMATS[kind] for name, kind in zip(names, rows.schema.types, strict=True) if kind in _FORMATS}
    labels: list[str | None] = list(map(_label, rows.schema))
    try:
        pyreadstat.write_dta(frame, path, version=14, column_labels=labels, variable_format=formats)
    except pyreadstat.ReadstatError as error:
        raise OSError(str(error)) from error
    return len(frame)


def variable_names(names: list[str]) -> list[str]:
    """`C++` is `Cpp`, `C#` is `Csharp`, `.NET` is `dotNET`, and Chinese stays as it is."""
    return distinct(map(_variable_name, names), _NAME_LENGTH)


def _variable_name(column: str) -> str:
    spelt = re.sub(r"^\.", "dot", unicodedata.normalize("NFKC", column)).translate(_SPELT_OUT)
    name = "".join(sign if sign.isalpha() or sign in "0123456789" else "_" for sign in spelt).strip("_")
    return name if name[:1].isalpha() and name not in _RESERVED and not re.fullmatch(r"str\d+", name) else f"v_{name}"


def _label(field: pa.Field) -> str:
    meaning = (field.metadata or {}).get(b"comment", b"").decode().replace("`", "") or field.name
    return meaning if len(meaning) <= _LABEL_LENGTH else f"{meaning[: _LABEL_LENGTH - 1]}…"


def _columns(rows: pa.RecordBatchReader) -> list[pd.Series]:
    """Text becomes Python's a batch at a time, so that it is never all held twice."""
    pieces: list[list[Any]] = [[] for _ in rows.schema]
    size = length = 0
    for batch in rows:
        size, length = size + batch.nbytes, length + len(batch)
        if size > MOST_BYTES:
            raise SkilltideError(
                f"A Stata file is built in memory, and this machine has too little for {length:,} of these rows.",
                "Choose fewer with the filters, leave description and extra out with --columns, or export to .parquet.",
            )
        for held, values in zip(pieces, batch.columns, strict=True):
            held.append(_texts(values) if types.is_string(values.type) else values)
    return [
        pd.Series(np.concatenate([np.empty(0, object), *held]))
        if types.is_string(kind)
        else _numbers(pa.chunked_array(held, kind)).to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
        for held, kind in zip(pieces, rows.schema.types, strict=True)
    ]


def _texts(values: pa.Array) -> np.ndarray:
    """Stata has no missing text but the empty one, and a zero byte would end the text."""
    return pc.replace_substring_regex(values, r"\x00", "\ufffd").fill_null("").to_pandas().to_numpy()


def _numbers(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Stata has no infinity, and no whole numbers beyond a double's: those become text."""
    if types.is_date32(values.type):
        values = pc.add(values.cast(pa.int32()), _DAYS_TO_1970)
    if types.is_timestamp(values.type):
        values = pc.add(pc.divide(values.cast(pa.int64()), 1000), _DAYS_TO_1970 * 86_400_000)
    if types.is_boolean(values.type):
        return values.cast(pa.int32())
    if types.is_integer(values.type):
        exact = (kind for bound, kind in _WHOLE_NUMBERS if not pc.any(outside(values, bound)).as_py())
        values = values.cast(next(exact, pa.string()))
    if types.is_floating(values.type):
        return pc.if_else(pc.is_inf(values), None, values)
    return values.fill_null("") if types.is_string(values.type) else values
