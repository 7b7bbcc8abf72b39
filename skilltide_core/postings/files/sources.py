"""The bytes of a file, or of a member of an archive, and what kind of file they are."""

import bz2
import gzip
import logging
import lzma
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files.folders import why_skipped
from skilltide_core.postings.limits import ALWAYS_UNPACKED, MAX_PACKING, MAX_RATIO, MEGABYTE

log = logging.getLogger("skilltide")

_COMPRESSIONS: dict[str, Any] = {"gzip": gzip, "bzip2": bz2, "xz": lzma}
_SIGNATURES = {
    "gzip": (b"\x1f\x8b",),
    "bzip2": tuple(b"BZh%d1AY" % level for level in range(1, 10)),
    "xz": (b"\xfd7zXZ\0",),
    "zip": (b"PK\x03\x04", b"PK\x05\x06"),
    "workbook": (b"\xd0\xcf\x11\xe0",),
    "parquet": (b"PAR1",),
    "stata": (b"<stata_dta>", *(bytes([version, order, 1]) for version in range(104, 116) for order in (1, 2))),
    "a RAR archive": (b"Rar!\x1a",),
    "a 7-Zip archive": (b"7z\xbc\xaf",),
    "a Zstandard archive": (b"\x28\xb5\x2f\xfd",),
    "a PDF document": (b"%PDF-",),
    "an SQLite database": (b"SQLite format 3\0",),
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
#: A stream does not state its size. Unpacking a small one first refuses a bomb sooner than reading its rows would.
_MEASURED_FIRST = 2048 * MEGABYTE
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    #: The way in: for each layer of packing, its kind and, for a zip, the member's position.
    packing: tuple[tuple[str, int], ...] = ()

    @property
    def most_bytes(self) -> int:
        return max(ALWAYS_UNPACKED, MAX_RATIO * self.path.stat().st_size)

    def check_size(self, unpacked: int) -> None:
        if unpacked > ALWAYS_UNPACKED and unpacked > self.most_bytes:
            raise SkilltideError(
                f"{self.name} unpacks to more than {self.most_bytes // MEGABYTE:,} MB, which is the limit.",
                "If it really holds postings, unpack it first, or save a workbook as CSV.",
            )

    def damaged(self, error: BaseException) -> SkilltideError:
        cause = "".join(filter(str.isprintable, str(error)[:200])) or type(error).__name__
        return SkilltideError(f"{self.name} is damaged or cut short: {cause}", "Save or download it again.")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            try:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
            except OSError as error:
                raise SkilltideError(f"{self.name} cannot be read: {error.strerror}.") from error
            try:
                for depth, (kind, member) in enumerate(self.packing):
                    if kind == "zip":
                        archive = zipfile.ZipFile(stream) if depth else _archive(self.path, _version(self.path))
                        stream = stack.enter_context(archive.open(archive.infolist()[member]))
                    else:
                        stream = stack.enter_context(_COMPRESSIONS[kind].open(stream))
                yield stream
            except _DAMAGE as error:
                raise self.damaged(error) from error

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are not read from front to back. A packed file is unpacked to a temporary one."""
        with self.open() as stream:
            if not self.packing:
                yield stream
                return
            with tempfile.TemporaryFile() as copy:
                while block := stream.read(MEGABYTE):
                    copy.write(block)
                    self.check_size(copy.tell())
                copy.seek(0)
                yield copy


@lru_cache(maxsize=1)
def _archive(path: Path, version: tuple[int, ...]) -> zipfile.ZipFile:
    """Stays open, so that the list of a zip's thousands of members is not read again for each of them."""
    return zipfile.ZipFile(path)


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return os.getpid(), status.st_ino, status.st_size, status.st_ctime_ns


def unpacked(source: Source) -> Iterator[tuple[str, Source]]:
    """Each file that the source is or holds, after its kind: `workbook`, `parquet`, `stata` or `text`."""
    with source.open() as stream:
        head = stream.read(512)
    kind = next((kind for kind, starts in _SIGNATURES.items() if head.startswith(starts)), "text")
    kind = "a tar archive" if head[257:262] == b"ustar" and b"\0" in head[:100] else kind
    if " " in kind:
        raise SkilltideError(f"{source.name} is {kind}, which cannot be read.", "Unpack it, or save it as CSV.")
    if kind != "zip" and kind not in _COMPRESSIONS:
        yield kind, source
    elif len(source.packing) >= MAX_PACKING:
        raise SkilltideError(f"{source.name} is packed more than {MAX_PACKING} times over.", "Unpack it first.")
    elif kind == "zip":
        yield from _members(source)
    else:
        inner = replace(source, packing=(*source.packing, (kind, 0)))
        if source.most_bytes <= _MEASURED_FIRST:
            with inner.open() as stream:
                while stream.read(MEGABYTE):
                    inner.check_size(stream.tell())
        yield from unpacked(inner)


def _members(source: Source) -> Iterator[tuple[str, Source]]:
    with source.open_seekable() as stream, zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
    source.check_size(sum(member.file_size for member in members))
    if any(member.filename in _WORKBOOK_PARTS for member in members):
        yield "workbook", source
        return
    for name, index in sorted((_member_name(member), index) for index, member in enumerate(members)):
        if members[index].is_dir():
            continue
        if reason := why_skipped(PurePosixPath(name)):
            log.info("Skipping %s/%s: %s.", source.name, name, reason)
        elif members[index].flag_bits & 1:
            raise SkilltideError(f"{source.name} is protected by a password.", "Unpack it first.")
        else:
            yield from unpacked(Source(f"{source.name}/{name}", source.path, (*source.packing, ("zip", index))))


def _member_name(member: zipfile.ZipInfo) -> str:
    """Chinese Windows writes names in GBK and macOS in UTF-8, and neither says so."""
    if member.flag_bits & 0x800 or member.filename.isascii():
        return member.filename
    from charset_normalizer import from_bytes

    name = from_bytes(member.filename.encode("cp437"), cp_isolation=["utf_8", "gb18030"], threshold=1.0).best()
    return str(name or member.filename)
