"""A JSON Lines file as the store. Its keys are read into memory, so it needs no filter."""

import fcntl
import logging
import os
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import orjson

from crawler.state import read_state, write_state
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.mongo.layout import FORMAT_VERSION, STAMP, Document, refuse_newer

_SUFFIXES = (".jsonl", ".ndjson", ".jl")
_LINE_START = b'{"_id":'
_BOM = b"\xef\xbb\xbf"

log = logging.getLogger("skilltide")


class FileStore:
    keeps_pages = False

    def __init__(self, path: Path, aliases_file: Path) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise SkilltideError(f"A crawl writes JSON Lines, so {path.name} should end in .jsonl.")
        self.name, self._aliases_file = str(path), aliases_file
        self._aliases: dict[str, str] = read_state(aliases_file)[0].get("aliases", {})
        self._keys: set[str] = set()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("a+b")
        try:
            self._lock()
            self._read_keys()
        except BaseException:
            self.close()
            raise

    def _lock(self) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SkilltideError(f"Another crawl is writing to {self.name}.", "Wait for it to end.") from None

    def _read_keys(self) -> None:
        self._file.seek(0)
        line = b"\n"
        for number, line in enumerate(self._file, 1):
            try:
                document = orjson.loads(line.removeprefix(_BOM)) if line.strip() else {}
            except orjson.JSONDecodeError:
                document = None
            if isinstance(document, dict):
                refuse_newer(document, self.name)
                self._keys.add(str(document.get("_id")))
            elif not line.endswith(b"\n") and _LINE_START.startswith(line.rstrip(b"\0")[: len(_LINE_START)]):
                log.info("Removed the last line of %s, which an interrupted crawl had left unfinished.", self.name)
                self._file.truncate(self._file.tell() - len(line))
                return
            elif number == 1:
                raise SkilltideError(f"{self.name} is not a UTF-8 JSON Lines file.", "Crawl into another file.")
        if not line.endswith(b"\n"):
            self._file.write(b"\n")

    def known(self, keys: Collection[str]) -> set[str]:
        return {key for key in keys if key in self._keys or self._aliases.get(key) in self._keys}

    def add(self, postings: Sequence[Document], aliases: Mapping[str, str], pages: Sequence[Document]) -> int:
        new = {posting["_id"]: posting for posting in postings if posting["_id"] not in self._keys}
        bookkeeping = {"format_version": FORMAT_VERSION, STAMP: datetime.now(UTC)}
        self._file.write(b"".join(orjson.dumps(posting | bookkeeping) + b"\n" for posting in new.values()))
        self._file.flush()
        os.fsync(self._file.fileno())
        self._keys.update(new)
        self._aliases |= aliases
        return len(new)

    def save(self) -> None:
        if self._aliases:
            write_state(self._aliases_file, {"aliases": self._aliases})

    def close(self) -> None:
        self._file.close()
