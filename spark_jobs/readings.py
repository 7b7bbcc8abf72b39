"""Which inputs a run has to read, given what the warehouse has read before."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

from skilltide_core import postings
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files import open_files
from skilltide_core.postings.files.inputs import FileInput
from skilltide_core.postings.mongo.connection import Address, is_mongo_uri
from skilltide_core.postings.mongo.reader import Collection, open_collection
from skilltide_core.postings.record import Input, ReadOptions


@dataclass(frozen=True)
class Reading:
    """One input of a run."""

    input: Input
    input_id: str
    #: Hash of how the input is read.
    how: str
    #: A file that was read this way before is counted from its record, and not read again.
    is_needed: bool = True
    #: A file read another way replaces its earlier reading. A collection is only ever added to.
    replaces: bool = False
    #: Each read of a collection overlaps the one before, so some of its rows are stored already.
    overlaps: bool = False
    watermark: str | None = None

    @property
    def kind(self) -> str:
        if not isinstance(self.input, Collection):
            return "files"
        return "collection" if self.input.watermark else "days"

    @property
    def name(self) -> str:
        """What `forget` will know it by, from any working folder."""
        return _spelt(self.input.source.path) if isinstance(self.input, FileInput) else self.input.name

    @property
    def file_bytes(self) -> int:
        return self.input.source.path.stat().st_size if isinstance(self.input, FileInput) else 0


def open_inputs(
    given: Sequence[str | Path], options: ReadOptions, start: date | None = None, end: date | None = None
) -> list[Input]:
    """The files and collections named. `start` and `end` choose a collection's documents by day of crawl."""
    addresses = [str(one) for one in given if is_mongo_uri(str(one))]
    paths = [Path(one).expanduser() for one in given if not is_mongo_uri(str(one))]
    if paths and (start or end):
        raise SkilltideError("--from and --to apply only to MongoDB.", "Name the files that you want instead.")
    collections = [open_collection(address, options, start=start, end=end) for address in addresses]
    return [*(open_files(paths, options) if paths else ()), *collections]


def plan(inputs: Iterable[Input], options: ReadOptions, loaded: dict[str, dict[str, Any]]) -> list[Reading]:
    """`loaded` holds the rows of the `inputs` table by id."""
    chosen = repr(sorted((asdict(options) | {"columns": sorted(options.columns.items())}).items()))
    readings: list[Reading] = []
    seen: set[str] = set()
    for one in inputs:
        input_id = one.identity()
        before = loaded.get(input_id, {})
        if isinstance(one, Collection):
            if input_id not in seen:
                readings.append(_collection_reading(one, input_id, _digest(chosen), before))
        else:
            how = _digest(chosen, _parsers())
            is_needed = input_id not in seen and before.get("reading") != how
            readings.append(Reading(one, input_id, how, is_needed, replaces=is_needed and bool(before)))
        seen.add(input_id)
    return readings


def _collection_reading(collection: Collection, input_id: str, how: str, before: dict[str, Any]) -> Reading:
    if before.get("reading") not in (None, how):
        # Old documents may have been purged, so reading it anew could lose postings.
        raise SkilltideError(
            f"{collection.name} was loaded with other options (--map, --source or --crawled-on).",
            "Give the same ones, or remove its postings first with `skilltide forget`.",
        )
    watermark = before.get("watermark")
    unread = collection.since(datetime.fromisoformat(watermark) if watermark else None)
    reached = unread.watermark.isoformat() if unread.watermark else watermark
    return Reading(unread, input_id, how, overlaps=bool(before), watermark=reached)


@cache
def _parsers() -> str:
    """Changes with the readers' code and tables, so that a file loaded again gets the benefit of a mended parser."""
    files = sorted(path for path in Path(postings.__file__).parent.rglob("*") if path.suffix in (".py", ".csv"))
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in files))


def _digest(*parts: str) -> str:
    return xxhash.xxh3_64_hexdigest("\0".join(parts).encode())


def _spelt(path: Path) -> str:
    """Names in GBK, as a zip from Windows unpacks to, stay distinct."""
    return os.fsencode(path).decode(errors="backslashreplace")


def recorded_as(given: str | Path, records: Sequence[dict[str, Any]]) -> set[str]:
    """The ids under which a file, a folder or a collection was loaded. It need not exist any more."""
    if is_mongo_uri(str(given)):
        name = Address.parse(str(given)).name
        found = {record["input_id"] for record in records if record["name"] == name}
    else:
        path = Path(given).expanduser().resolve()
        name, copies = (
            _spelt(path),
            [one.identity() for one in open_files([path], ReadOptions())] if path.exists() else [],
        )
        found = {r["input_id"] for r in records if r["input_id"] in copies or Path(r["name"]).is_relative_to(name)}
    if not found:
        raise SkilltideError(f"{name} was never loaded.", 'skilltide sql "SELECT name FROM inputs" lists what was.')
    return found
