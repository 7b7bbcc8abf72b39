"""Settings: flags first, then `SKILLTIDE_*` variables, then `skilltide.toml` in the working folder."""

import os
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from skilltide_core.errors import SkilltideError

FILE = Path("skilltide.toml")


def _path(value: Any) -> Path:
    if "://" in str(value):
        raise ValueError("it must be a path on a local or shared disk")
    return Path(value).expanduser()


def _device(value: Any) -> str:
    if value not in ("auto", "cpu", "cuda"):
        raise ValueError("it must be auto, cpu or cuda")
    return str(value)


def _count(value: Any) -> int:
    if not str(value).isdecimal():
        raise ValueError("it must be a whole number, 0 or more")
    return int(value)


def _switch(value: Any) -> bool:
    if str(value).lower() not in ("true", "false", "1", "0"):
        raise ValueError("it must be true or false")
    return str(value).lower() in ("true", "1")


def _spark_properties(value: Any) -> dict[str, str]:
    """A TOML table of Spark properties, or `name=value` pairs separated by spaces."""
    if isinstance(value, str):
        if not all("=" in pair for pair in value.split()):
            raise ValueError("it must be name=value pairs separated by spaces")
        return dict(pair.split("=", 1) for pair in value.split())
    flat: dict[str, str] = {}
    for name, inner in dict(value).items():
        if isinstance(inner, dict):  # TOML reads an unquoted dotted name as nested tables.
            flat |= {f"{name}.{rest}": text for rest, text in _spark_properties(inner).items()}
        else:
            flat[name] = str(inner).lower() if isinstance(inner, bool) else str(inner)
    return flat


@dataclass(frozen=True)
class Settings:
    warehouse: Path = field(default=Path("warehouse"), metadata={"parse": _path})
    model: Path | None = field(default=None, metadata={"parse": _path})
    classifier: Path | None = field(default=None, metadata={"parse": _path})
    device: str = field(default="auto", metadata={"parse": _device})
    skill_aliases: Path | None = field(default=None, metadata={"parse": _path})
    skill_groups: Path | None = field(default=None, metadata={"parse": _path})
    employer_aliases: Path | None = field(default=None, metadata={"parse": _path})
    repost_days: int = field(default=60, metadata={"parse": _count})
    strict: bool = field(default=False, metadata={"parse": _switch})
    lock_wait_seconds: int = field(default=0, metadata={"parse": _count})
    mongo: str | None = field(default=None, repr=False, metadata={"parse": str})
    master: str = field(default="local[*]", metadata={"parse": str})
    spark: dict[str, str] = field(default_factory=dict, repr=False, metadata={"parse": _spark_properties})


def load_settings(**flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    try:
        saved = tomllib.loads(FILE.read_text(encoding="utf-8-sig")) if FILE.exists() else {}
    except ValueError as error:
        raise SkilltideError(f"{FILE} is not valid UTF-8 TOML: {error}") from error
    parsers = {setting.name: setting.metadata["parse"] for setting in fields(Settings)}
    if unknown := saved.keys() - parsers.keys():
        raise SkilltideError(f"{FILE} has an unknown setting: {min(unknown)}.", f"Settings: {', '.join(parsers)}")
    if unknown := flags.keys() - parsers.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    values = {}
    for name, parse in parsers.items():
        given = (flags.get(name), os.environ.get(f"SKILLTIDE_{name.upper()}") or None, saved.get(name))
        if (value := next((value for value in given if value is not None), None)) is not None:
            try:
                values[name] = parse(value)
            except (TypeError, ValueError) as error:
                raise SkilltideError(f"The setting {name} is not valid: {error}.") from error
    return Settings(**values)
