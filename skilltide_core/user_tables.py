"""The small CSV files in which users keep their own aliases and groups, as Excel saves them."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from skilltide_core.errors import SkilltideError

#: With more encodings allowed, a file of a few names is often misread.
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")  # What much of Big5 becomes when read as GBK.


def read_user_file(path: Path, setting: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        cause = f"Cannot read the {setting.replace('_', ' ')} in {path}: {error.strerror}."
        raise SkilltideError(cause, f"Check the setting {setting}.") from error


def user_rows(content: bytes, file: str | Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with the line on which it begins."""
    from charset_normalizer import from_bytes  # Slow to import, and most users have no such file.

    decoded = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if decoded is None or _PRIVATE_USE.search(str(decoded)):
        raise SkilltideError(f"{file} is not a CSV file in UTF-8 or GBK.", "In Excel, save it as CSV UTF-8.")
    text = str(decoded).lstrip("\ufeff")
    delimiter = max(",;\t，", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise SkilltideError(f"{file}, line {line}: not valid CSV ({error}).", "Check its quotation marks.") from error
