"""Cuts a backfill into chunks, each of which is one `skilltide run`."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

from skilltide_command import MONGO, data_files

#: Keeps a command line within every system's limit.
_MOST_FILES = 200
_FILE_OPTIONS = ("crawled_on", "source", "encoding", "map")


class Chunk(TypedDict):
    label: str
    inputs: list[str]
    options: dict[str, Any]


def cut(given: Mapping[str, Any], most: int) -> list[Chunk]:
    """`given` holds the backfill DAG's parameters."""
    days = (given["first_day"], given["last_day"])
    options = {name.replace("_", "-"): given[name] for name in _FILE_OPTIONS if given[name]}
    if given["folder"] and not any(days):
        chunks = _of_files(_dumps(given["folder"]), given["chunk_megabytes"] * 10**6, options)
    elif all(days) and not given["folder"]:
        if options:  # A collection is always read the same way, and the nightly run gives none.
            raise ValueError(f"Only a folder takes {', '.join(_FILE_OPTIONS)}. Leave them empty for MongoDB.")
        chunks = _of_days(date.fromisoformat(days[0]), date.fromisoformat(days[1]), given["chunk_days"])
    else:
        raise ValueError("Give either first_day and last_day, for MongoDB, or a folder of dumps.")
    taken = list(islice(chunks, most))
    if next(chunks, None):
        raise ValueError(f"Airflow allows {most} chunks, and this needs more. Raise chunk_days or chunk_megabytes.")
    return taken


def _of_days(first: date, last: date, size: int) -> Iterator[Chunk]:
    if first > last:
        raise ValueError(f"first_day, {first}, is after last_day, {last}.")
    span = (last - first).days
    for offset in range(0, span + 1, size):
        start, end = (str(first + timedelta(days)) for days in (offset, min(offset + size - 1, span)))
        yield Chunk(label=f"{start} to {end}", inputs=[MONGO], options={"from": start, "to": end})


def _dumps(given: str) -> list[Path]:
    if "://" in given:  # Not repeated in the message, since it may hold a password.
        raise ValueError("folder takes a path. For MongoDB, set SKILLTIDE_MONGO and give the days.")
    folder = Path(given).expanduser().resolve()
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder}.")
    return data_files(folder)


def _of_files(files: list[Path], most_bytes: float, options: dict[str, Any]) -> Iterator[Chunk]:
    groups: list[list[Path]] = []
    room = 0.0
    for file in files:
        size = file.stat().st_size
        if not groups or size > room or len(groups[-1]) == _MOST_FILES:
            groups.append([])
            room = most_bytes
        groups[-1].append(file)
        room -= size
    for first, *others in groups:
        label = first.name[:200] + (f" and {len(others)} more" if others else "")
        yield Chunk(label=label, inputs=[str(file) for file in (first, *others)], options=options)
