"""CSV that Excel opens correctly with a double click."""

import codecs
import logging
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import CSVWriter

from skilltide.exporting import xlsx_file
from skilltide.exporting.cells import FORMULA_STARTS, defused
from skilltide.exporting.columns import flattened

log = logging.getLogger("skilltide")

#: Text that Excel would change by reading it as a number: `000001`, a long id, `12e345`.
_CODE = r"^(0\d+|\d{12,}|\d+[eE]\d+)$"


def write_csv(rows: pa.RecordBatchReader, path: Path) -> int:
    rows, written, too_long = flattened(rows), 0, False
    schema = pa.schema([field.with_name(defused(field.name)) for field in rows.schema])
    with path.open("wb") as file:
        # Without the mark, Excel takes the file to be in the local code page.
        file.write(codecs.BOM_UTF8)
        with CSVWriter(file, schema) as writer:
            for batch in rows:
                writer.write(pa.record_batch(list(map(_kept_as_text, batch.columns)), schema=schema))
                written += len(batch)
                too_long = too_long or any(xlsx_file.first_too_long(values) is not None for values in batch.columns)
    if written > xlsx_file.SHEET_ROWS:
        log.warning(
            "Excel opens only the first %s rows of a CSV file. An xlsx file holds all.", f"{xlsx_file.SHEET_ROWS:,}"
        )
    if too_long:
        log.warning("The file is whole, but some of its cells are longer than Excel can show.")
    return written


def _kept_as_text(values: pa.Array) -> pa.Array:
    if not pa.types.is_string(values.type):
        return values
    is_formula = pc.is_in(pc.utf8_slice_codeunits(values, 0, 1), pa.array(FORMULA_STARTS))
    is_code = pc.match_substring_regex(values, _CODE)
    if not pc.any(pc.or_(is_formula, is_code)).as_py():
        return values
    # A tab after a code keeps it text, and unlike an apostrophe it does not show.
    return pc.binary_join_element_wise(pc.if_else(is_formula, "'", ""), values, pc.if_else(is_code, "\t", ""), "")
