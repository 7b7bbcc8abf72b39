"""The libraries that only some users install."""

from collections.abc import Iterator
from contextlib import contextmanager

from skilltide_core.errors import SkilltideError


@contextmanager
def needing_training_extra(purpose: str = "Training") -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SkilltideError(f"{purpose} needs {error.name}.", "Run: pip install 'skilltide[train]'") from error
