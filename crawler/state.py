"""The crawler's own files. All can be rebuilt, so one that is missing or damaged reads as empty."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson
import platformdirs
import xxhash

from skilltide_core.postings.identity import digest
from skilltide_core.postings.mongo.layout import FORMAT_VERSION, refuse_newer


def state_file(folder: Path | None, suffix: str, *owner: object) -> Path:
    folder = folder or platformdirs.user_cache_path("skilltide") / "crawler"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{digest(*owner)[:16]}.{suffix}"


def write_state(file: Path, header: Mapping[str, Any], body: bytes = b"") -> None:
    """A line with a checksum, a line of JSON, then the body. Readers see the old file or the new, never a part."""
    content = orjson.dumps({"format_version": FORMAT_VERSION, **header}) + b"\n" + body
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f"{file.name}.", delete=False) as draft:
        try:
            draft.write(xxhash.xxh3_64_hexdigest(content).encode() + b"\n")
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(file)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def read_state(file: Path) -> tuple[dict[str, Any], bytes]:
    checksum, _, content = (file.read_bytes() if file.exists() else b"").partition(b"\n")
    if checksum != xxhash.xxh3_64_hexdigest(content).encode():
        return {}, b""
    line, _, body = content.partition(b"\n")
    header = orjson.loads(line)
    refuse_newer(header, str(file))
    return header, body
