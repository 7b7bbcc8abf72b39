"""Labelled texts, and the checks that they pass before training or scoring."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import orjson

from skilltide_core.errors import SkilltideError

Span = tuple[int, int, str]
_LAYOUT = 'Each line must look like {"description": "熟悉Java", "spans": [[2, 6, "tool"]]}.'


class Labelled(NamedTuple):
    text: str
    spans: list[Span]


def read_labels(path: Path) -> list[Labelled]:
    labelled = []
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            if line.strip():
                labelled.append(_parse(line))
        except ValueError as error:
            raise SkilltideError(f"{path}, line {number}: {error}.", _LAYOUT) from error
    if not any(spans for _, spans in labelled):
        raise SkilltideError(f"{path} has no labelled spans.", _LAYOUT)
    return labelled


def _parse(line: bytes) -> Labelled:
    match orjson.loads(line):
        case {"description": str(text), "spans": list(given)}:
            spans = sorted(_span(span, len(text)) for span in given)
        case _:
            raise ValueError("it needs a description and a list of spans")
    for first, second in pairwise(spans):
        if first[1] > second[0]:
            raise ValueError(f"the spans {list(first)} and {list(second)} overlap")
    return Labelled(text, spans)


def _span(given: object, length: int) -> Span:
    match given:
        case [int(start), int(end), str(kind)] if 0 <= start < end <= length and kind:
            return start, end, kind
    raise ValueError(f"{given} is not a [start, end, type] within the text's {length} characters")


def read_terms(path: Path) -> set[str]:
    """The lines of a UTF-8 text file, or the values of a Parquet file's `tags` column."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        if path.suffix == ".parquet":
            terms = pq.read_table(path, columns=["tags"])["tags"].combine_chunks().flatten().drop_null().to_pylist()
        else:
            terms = path.read_text(encoding="utf-8-sig").splitlines()
        return {term.strip() for term in terms}
    except (ValueError, AttributeError, pa.ArrowException) as error:
        remedy = "Give UTF-8 text with one term a line, or Parquet with lists of terms in a column called tags."
        raise SkilltideError(f"{path} is not a list of terms.", remedy) from error
