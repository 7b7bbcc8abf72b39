"""How large an input may be. All are far above real use; docs/importing.md lists them."""

MEGABYTE = 2**20
#: Characters in one cell.
MAX_CELL = 1_000_000
#: Bytes in one row of a CSV file or one JSON document.
MAX_ROW = 8 * MEGABYTE
#: Columns in a table, or values in a document.
MAX_COLUMNS = 2_000
#: Levels of objects and lists in a document.
MAX_NESTING = 32
#: Archives inside one another.
MAX_PACKING = 3
#: An archive may unpack to this size, or to `MAX_RATIO` times its own if that is more.
ALWAYS_UNPACKED = 256 * MEGABYTE
MAX_RATIO = 100
#: Rows times columns of a sheet, which is held in memory. This is calamine's own limit.
MAX_SHEET_CELLS = 100_000_000
