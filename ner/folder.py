"""A model folder: `model.json`, `weights.safetensors` and whatever else its architecture needs. Nothing is pickled."""

import hashlib
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import xxhash
from safetensors.numpy import load_file, save

from skilltide_core.errors import SkilltideError

FORMAT = 1
SHIPPED = Path(__file__).parent / "models" / "skills"
PROFILE = SHIPPED.with_name("profile")
CARD, WEIGHTS = "model.json", "weights.safetensors"
_REMEDY = "Copy the model folder again, or make one with `skilltide train`."


@dataclass(frozen=True)
class Card:
    """What `model.json` says."""

    architecture: str
    labels: list[str]
    settings: dict[str, Any]
    digests: dict[str, str]  # Of the folder's other files.


def read_card(folder: Path) -> Card:
    if not (folder / CARD).is_file():
        cause = f"has no {CARD}" if folder.is_dir() else "is not a folder"
        raise SkilltideError(f"The model {folder} {cause}.", "Give a folder that `skilltide train` wrote.")
    try:
        saved = orjson.loads((folder / CARD).read_bytes())
        if (version := saved.pop("format")) != FORMAT:
            remedy = "Upgrade skilltide, or train the model again."
            raise SkilltideError(f"The model {folder} has format {version}; this skilltide reads {FORMAT}.", remedy)
        card = Card(**saved)
        missing = [name for name in {WEIGHTS, *card.digests} if not (folder / name).is_file()]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise SkilltideError(f"{folder / CARD} does not describe a skilltide model.", _REMEDY) from error
    if missing:
        raise SkilltideError(f"The model {folder} lacks {min(missing)}.", _REMEDY)
    return card


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def read_weights(folder: Path, card: Card) -> dict[str, np.ndarray]:
    """Also checks that no file of the model was cut short or swapped."""
    for name, digest in card.digests.items():
        if file_digest(folder / name) != digest:
            raise SkilltideError(f"{folder / name} is damaged, or belongs to another model.", _REMEDY)
    return load_file(folder / WEIGHTS)


def check_writable(folder: Path, architectures: Collection[str]) -> None:
    """Before a long training: the folder can be written, and holds nothing but an earlier model of the same kind."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and (earlier := _earlier_model(folder)[0]) not in architectures:
        held = f"another kind of model ({earlier}), which would be lost" if earlier else "files that are not a model"
        raise SkilltideError(f"{folder} holds {held}.", "Give a new or empty folder.")
    tempfile.TemporaryFile(dir=folder).close()


def _earlier_model(folder: Path) -> tuple[str | None, list[Path]]:
    """The architecture and the files of the model there, which may be damaged or of another format."""
    try:
        card = orjson.loads((folder / CARD).read_bytes())
        return card["architecture"], [path for path in folder.iterdir() if path.name in card["digests"]]
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None, []


def write_model(
    folder: Path,
    architecture: str,
    labels: list[str],
    settings: dict[str, Any],
    weights: Mapping[str, np.ndarray],
    others: Mapping[str, bytes],
) -> None:
    files = {WEIGHTS: save({name: np.ascontiguousarray(array) for name, array in weights.items()}), **others}
    card = Card(architecture, labels, settings, {name: xxhash.xxh3_64_hexdigest(data) for name, data in files.items()})
    files[CARD] = orjson.dumps({"format": FORMAT, **asdict(card)}, option=orjson.OPT_INDENT_2) + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    outdated = [path for path in _earlier_model(folder)[1] if path.name not in files]
    for name, data in files.items():
        (folder / f"{name}.new").write_bytes(data)
    for name in files:
        (folder / f"{name}.new").replace(folder / name)
    for path in outdated:
        path.unlink()
