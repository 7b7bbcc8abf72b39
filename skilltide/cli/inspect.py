"""`skilltide inspect`."""

import json
import logging
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from skilltide.cli.options import CrawledOn, Encoding, Format, FormatOption, Map, Source
from skilltide.cli.output import print_rows

log = logging.getLogger("skilltide")

_REJECTS_SHOWN = 20


def inspect(
    file: Annotated[Path, Argument(metavar="FILE", help="A file of postings, or a folder of them.")],
    crawled_on: CrawledOn = None,
    map: Map = None,
    source: Source = None,
    encoding: Encoding = None,
    rows: Annotated[int | None, Option(min=1, metavar="N", help="Read only the first N rows.")] = None,
    files: Annotated[bool, Option("--files", help="Only list the files that a run would read.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """Show how a file will be read: its columns, the values understood and the rows rejected.

    With --format json or csv, print every parsed posting instead.
    """
    if files:
        _list_files(file, form)
        return
    from skilltide.inspection import POSTING_COLUMNS, REJECT_COLUMNS, Inspector
    from skilltide_core.postings.files import read_options

    inspector = Inspector(file, read_options(crawled_on, map, source, encoding), rows)
    rejects: list[tuple[Any, ...]] = []

    def values(batch: Any, columns: list[str]) -> Iterator[tuple[Any, ...]]:
        return zip(*(batch[name].to_pylist() for name in columns), strict=True)

    def postings() -> Iterator[tuple[Any, ...]]:
        for batch in inspector.batches():
            if len(rejects) < _REJECTS_SHOWN:
                rejected = batch.filter(batch["reason"].is_valid())
                rejects.extend(values(rejected[: _REJECTS_SHOWN - len(rejects)], REJECT_COLUMNS))
            if form is not Format.table:
                yield from values(batch.filter(batch["reason"].is_null()), POSTING_COLUMNS)

    found = postings()
    first = next(found, None)  # A file that is refused leaves nothing on standard output, not even a header.
    if form is Format.table:
        sections = {
            "Columns": _once_for_files_alike(*inspector.columns()),
            "Fields": inspector.fields(),
            "Commonest values not understood": inspector.values(),
            "Rejected rows" if len(rejects) == inspector.rejected else "First rejected rows": (REJECT_COLUMNS, rejects),
        }
        print(_totals(inspector.read, inspector.rejected))
        for title, (columns, lines) in sections.items():
            if lines:
                print(f"\n{title}")
                print_rows(columns, lines, form)
    else:
        print_rows(POSTING_COLUMNS, chain([first] if first else [], found), form)
        for name, row, reason, _ in rejects:
            log.warning("%s, row %d, is rejected: %s.", name, row, reason)
        log.info("%s", _totals(inspector.read, inspector.rejected))


def _once_for_files_alike(header: list[str], rows: list[tuple[Any, ...]]) -> tuple[list[str], list[tuple[Any, ...]]]:
    """A folder of monthly dumps has the same columns hundreds of times."""
    files: dict[tuple[Any, ...], list[str]] = {}
    for file, own in groupby(rows, lambda row: row[0]):
        files.setdefault(tuple(row[1:] for row in own), []).append(file)
    named = {
        columns: first + f" and {len(others):,} more" * bool(others) for columns, (first, *others) in files.items()
    }
    return header, [(name, *column) for columns, name in named.items() for column in columns]


def _list_files(folder: Path, form: Format) -> None:
    from skilltide_core.postings.files.folders import data_files
    from skilltide_core.postings.files.inputs import source_at

    names = {path: source_at(path).name for path in data_files(folder)}
    if form is Format.json:
        # Python's own encoder, which can escape a name that is not UTF-8, as those from a Windows zip often are.
        print(*(json.dumps({"file": str(path)}) for path in names), sep="\n")
    else:
        print_rows(["file"], zip(names.values()), form)


def _totals(read: int, rejected: int) -> str:
    return f"Rows read: {read:,}. Postings: {read - rejected:,}. Rejected: {rejected:,}."
