"""Which of the files in a folder or an archive hold data."""

import logging
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath

from skilltide_core.errors import SkilltideError

log = logging.getLogger("skilltide")

_DATA_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".jl", ".jsonlines", ".parquet", ".pq", ".dta"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zip", ".gz", ".bz2", ".xz", ".rar", ".7z", ".tar", ".tgz", ".zst"),
}
_NOTES = ("readme", "license", "licence", "changelog", "requirements.txt", "说明", "必读", "声明")


def why_skipped(path: PurePath) -> str | None:
    """Why a file that was found in a folder or an archive is not read."""
    name = path.name.lower()
    if any(part.startswith((".", "~$")) or part in ("__MACOSX", "_temporary", "_delta_log") for part in path.parts):
        return "hidden or temporary"
    suffix = PurePosixPath(name).suffix
    is_note = suffix in (".txt", "") and any(word in name for word in _NOTES)
    return None if not is_note and (suffix in _DATA_SUFFIXES or name.startswith("part-")) else "not a data file"


def data_files(path: Path) -> list[Path]:
    """Those in a folder and its subfolders, in order of name. A file that is named itself is never skipped."""
    if not path.is_dir():
        return [path]
    found = sorted(_walk(path, path, set()))
    if not found:
        raise SkilltideError(f"{path} holds no data files.", "CSV, Excel, Stata, Parquet and JSON files are read.")
    return found


def _walk(folder: Path, top: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            if why_skipped(Path(path.name, "any.csv")) or (path / "_delta_log").is_dir():
                log.info("Skipping the folder %s.", path)
            elif path.resolve() not in seen:
                yield from _walk(path, top, seen)
        elif reason := why_skipped(path.relative_to(top)):
            log.info("Skipping %s: %s.", path, reason)
        else:
            yield path
