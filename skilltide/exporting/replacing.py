"""Writing a file so that a failure leaves the one before it untouched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from skilltide_core.errors import SkilltideError


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `output` once the block has ended without an error."""
    target = output.expanduser().resolve()
    if not target.parent.is_dir():
        raise SkilltideError(f"Cannot write {output}: there is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        raise SkilltideError(f"Cannot write {output}: it is not an ordinary file.")
    try:
        with TemporaryDirectory(prefix=".skilltide-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise SkilltideError(f"Cannot write {output}: {error.strerror or error}") from error
