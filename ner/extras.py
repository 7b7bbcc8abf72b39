"""The libraries that only some users install."""

from collections.abc import Iterator
from contextlib import contextmanager

from skilltide_core.errors import SkilltideError


@contextmanager
def needing_training_extra(purpose: str = "Training") -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = "In skilltide's folder, run: pip install -e '.[train]'"
        raise SkilltideError(f"{purpose} needs {error.name}.", remedy) from error
