"""Excel workbooks. A sheet's XML is made a column at a time, since writing cell by cell takes far longer."""

import logging
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from skilltide.exporting.columns import flattened, outside
from skilltide_core.errors import SkilltideError

log = logging.getLogger("skilltide")

#: Excel's limits: rows below a header, columns, and UTF-16 units in a cell.
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_575, 16_384, 32_767

_OTHER_FORMATS = "Choose fewer columns with --columns, or export to .csv, .dta or .parquet."
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _RELATIONS = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
#: Characters that XML cannot carry, and text that looks like the `_x000B_` by which Excel escapes them.
_UNWRITABLE = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_LOOKALIKE = "x[0-9A-Fa-f]{4}"
_ESCAPED = re.compile(f"{_UNWRITABLE}|_(?={_LOOKALIKE})")
#: Days from Excel's origin to 1970. It miscounts before March 1900 and stops at 9999, so other dates stay text.
_EPOCH, _FIRST_DAY, _LAST_DAY = (datetime(1970, 1, 1) - datetime(1899, 12, 30)).days, 61, 2_958_465
_HEADER, _DATE, _TIME = 1, 2, 3
_STYLES = f"""<styleSheet xmlns="{_MAIN}">
<numFmts count="2">
<numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd"/><numFmt numFmtId="165" formatCode="yyyy\\-mm\\-dd\\ hh:mm:ss"/>
</numFmts>
<fonts count="2">
<font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font>
</fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="4">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""


def write_xlsx(rows: pa.RecordBatchReader, path: Path) -> int:
    """Rows that one sheet cannot hold go on to the next, below the same header."""
    rows, written, sheets = flattened(rows), 0, 0
    if len(rows.schema) > SHEET_COLUMNS:
        raise SkilltideError(f"A sheet holds {SHEET_COLUMNS:,} columns, not {len(rows.schema):,}.", _OTHER_FORMATS)
    # A sheet is spooled, because only its size tells whether it needs ZIP64, which Excel dislikes in a small file.
    spool = path.with_suffix(".xml")
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as workbook:
        for sheets, batches in groupby(chain([(1, None)], _by_sheet(rows)), itemgetter(0)):
            with spool.open("wb") as sheet:
                sheet.write(_sheet_start(rows.schema.names).encode())
                for batch in filter(None, map(itemgetter(1), batches)):
                    _require_short_cells(batch, written)
                    sheet.writelines(_row_xml(batch, written % SHEET_ROWS + 2))
                    written += len(batch)
                sheet.write(b"</sheetData></worksheet>")
            workbook.write(spool, f"xl/worksheets/sheet{sheets}.xml")
            spool.unlink()
        for name, content in _package(range(1, sheets + 1)).items():
            workbook.writestr(name, _DECLARATION + content)
    if sheets > 1:
        log.warning("A sheet holds %s rows, so these are spread over %d sheets.", f"{SHEET_ROWS:,}", sheets)
    return written


def first_too_long(values: pa.Array) -> int | None:
    """The index of the first text that no cell can hold."""
    if not types.is_string(values.type):
        return None
    suspects = pc.indices_nonzero(pc.greater(pc.binary_length(values), CELL_LENGTH)).to_pylist()
    return next((at for at in suspects if len(values[at].as_py().encode("utf-16-le")) > 2 * CELL_LENGTH), None)


def _require_short_cells(batch: pa.RecordBatch, before: int) -> None:
    for name, values in zip(batch.schema.names, batch.columns, strict=True):
        if (index := first_too_long(values)) is not None:
            cause = f"{name} in row {before + index + 1:,} is longer than the {CELL_LENGTH:,} characters of a cell."
            raise SkilltideError(cause, _OTHER_FORMATS)


def _by_sheet(rows: pa.RecordBatchReader) -> Iterator[tuple[int, pa.RecordBatch]]:
    seen = 0
    for batch in rows:
        while len(batch):
            part = batch.slice(0, SHEET_ROWS - seen % SHEET_ROWS)
            yield seen // SHEET_ROWS + 1, part
            seen, batch = seen + len(part), batch.slice(len(part))


def _sheet_start(names: list[str]) -> str:
    header = "".join(
        f'<c r="{_letters(at)}1"{cell}' for at, cell in enumerate(_text(pa.array(names), _HEADER).tolist())
    )
    return f"""{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols><col min="1" max="{len(names)}" width="19" customWidth="1"/></cols><sheetData><row r="1">{header}</row>"""


def _row_xml(batch: pa.RecordBatch, first: int) -> list[bytes]:
    numbers = pa.array(range(first, first + len(batch))).cast(pa.string())
    cells = [_joined(f'<c r="{_letters(at)}', numbers, '"', _cell(values)) for at, values in enumerate(batch.columns)]
    rows = pc.binary_join_element_wise('<row r="', numbers, '">', *cells, "</row>", "", null_handling="skip")
    return rows.cast(pa.binary()).to_pylist()


def _cell(values: pa.Array) -> pa.Array:
    """Each cell's XML from after its address, or null for an empty one."""
    if types.is_string(values.type):
        return _text(values)
    if types.is_boolean(values.type):
        return _joined(' t="b"><v>', values.cast(pa.int8()).cast(pa.string()), "</v></c>")
    numbers, style = values, 0
    if types.is_temporal(values.type):
        is_date = types.is_date32(values.type)
        ticks = values.cast(pa.int32() if is_date else pa.int64()).cast(pa.float64(), safe=False)
        numbers, style = pc.add(pc.divide(ticks, 1.0 if is_date else 86_400e6), _EPOCH), _DATE if is_date else _TIME
        unfit = pc.or_(pc.less(numbers, _FIRST_DAY), pc.greater_equal(numbers, _LAST_DAY + 1))
    else:
        unfit = outside(values, 10**15) if types.is_integer(values.type) else pc.is_inf(values)
    cells = _joined(f' s="{style}"><v>' if style else "><v>", numbers.cast(pa.string()), "</v></c>")
    return pc.if_else(unfit, _text(values.cast(pa.string())), cells) if pc.any(unfit).as_py() else cells


def _text(values: pa.Array, style: int = 0) -> pa.Array:
    """An inline string is never taken for a formula or a number."""
    if pc.any(pc.match_substring_regex(values, f"{_UNWRITABLE}|_{_LOOKALIKE}")).as_py():
        escaped = [text and _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text) for text in values.to_pylist()]
        values = pa.array(escaped, pa.string())
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        values = pc.replace_substring_regex(values, sign, entity)
    styled = f' s="{style}"' if style else ""
    return _joined(f'{styled} t="inlineStr"><is><t xml:space="preserve">', values, "</t></is></c>")


def _joined(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _package(sheets: range) -> dict[str, str]:
    """The parts that say what the workbook holds."""

    def related(*targets: tuple[str, str]) -> str:
        listed = "".join(
            f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
            for number, (kind, target) in enumerate(targets, 1)
        )
        return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'

    parts = [*(("worksheet", f"worksheets/sheet{number}.xml") for number in sheets), ("styles", "styles.xml")]
    prefix = "application/vnd.openxmlformats"
    kinds = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{prefix}-officedocument.spreadsheetml.{kind}+xml"/>'
        for kind, name in [("sheet.main", "workbook.xml"), *parts]
    )
    tabs = "".join(f'<sheet name="Sheet{number}" sheetId="{number}" r:id="rId{number}"/>' for number in sheets)
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{prefix}-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{kinds}</Types>',
        "_rels/.rels": related(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{tabs}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": related(*parts),
        "xl/styles.xml": _STYLES,
    }
