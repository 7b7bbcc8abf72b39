"""The files that training reads: labels, whose format is told from their contents, unlabelled texts and terms."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from ner.labels.conll import read_conll
from ner.labels.records import from_record
from ner.labels.spans import LabelError, Labelled
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files import read_texts
from skilltide_core.postings.files.sources import Source, unpacked
from skilltide_core.postings.files.text_files import open_text
from skilltide_core.postings.record import ReadOptions

_LAYOUTS = (
    'Give JSON Lines such as {"description": "熟悉Java", "spans": [[2, 6, "tool"]]},',
    "CoNLL with a token and its tag on each line, or a JSON export from doccano or Label Studio.",
)
_JSON = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"|\]\s*$)')
_NOT_TABLES = (".txt", ".conll", ".bio", ".iob", ".bioes", ".bmes")
_BATCH = 5000
log = logging.getLogger("skilltide")


def read_labels(path: Path, encoding: str | None = None) -> list[Labelled]:
    content = read_text(path, encoding)
    try:
        labelled = _read_json(path, content) if _JSON.match(content) else read_conll(content.split("\n"))
    except LabelError as error:
        raise SkilltideError(f"{path}, {error}.", *_LAYOUTS) from error
    if not any(spans for _, spans in labelled):
        raise SkilltideError(f"{path} has no labelled spans.", *_LAYOUTS)
    return labelled


def read_text(path: Path, encoding: str | None = None) -> str:
    """doccano exports a zip, so one packed file is read too."""
    files = list(unpacked(Source(str(path), path)))
    if len(files) > 1:
        names = ", ".join(source.name for _, source in files[:5])
        raise SkilltideError(f"{path} holds several files: {names}.", "Unpack it, and give the one that you mean.")
    if not files or files[0][0] != "text":
        raise SkilltideError(f"{path} is not a text file.", *_LAYOUTS)
    file = open_text(files[0][1], encoding)
    with file.source.open() as stream:
        try:
            return io.TextIOWrapper(stream, file.encoding).read().removeprefix("\ufeff")
        except UnicodeError as error:
            raise SkilltideError(f"{path} is {file.undecodable}.") from error


def _read_json(path: Path, content: str) -> list[Labelled]:
    read = []
    for place, record in _records(content):
        try:
            read.append(from_record(record))
        except ValueError as error:
            raise LabelError(place, error) from error
    if waiting := read.count(None):
        log.warning("%s: %d tasks have not been labelled, and are left out.", path, waiting)
    return [labelled for labelled in read if labelled]


def _records(content: str) -> Iterator[tuple[str, Any]]:
    """The objects of one JSON array, or one on each line."""
    number = 0
    try:
        if content.lstrip().startswith(("[", "{\n")):
            whole = orjson.loads(content)
            yield from ((f"item {n}", item) for n, item in enumerate(whole if isinstance(whole, list) else [whole], 1))
            return
        for number, line in enumerate(content.split("\n"), 1):
            if line.strip():
                yield f"line {number}", orjson.loads(line.lstrip("\ufeff"))
    except orjson.JSONDecodeError as error:
        raise LabelError(f"line {number or error.lineno}", f"it is not JSON ({error.msg})") from error


def read_numbered_texts(path: Path, options: ReadOptions) -> Iterator[tuple[list[Any], ...]]:
    """Batches of ids and texts: from a file of postings, a CoNLL file, or a .txt with one text on each line."""
    batches = read_texts(path, options)
    try:
        yield from islice(batches, 1)
    except SkilltideError:
        if path.suffix.lower() not in _NOT_TABLES:
            raise
        texts = read_text(path, options.encoding).split("\n")
        with suppress(LabelError):
            texts = [text for text, _ in read_conll(texts)]
        for first in range(0, len(texts), _BATCH):
            some = texts[first : first + _BATCH]
            yield [str(first + number) for number in range(1, len(some) + 1)], some
    yield from batches


def read_terms(path: Path, encoding: str | None = None) -> set[str]:
    """The lines of a text file, or the values of a Parquet file's `tags` column."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if path.suffix != ".parquet":
        return {term.strip() for term in read_text(path, encoding).splitlines()}
    try:
        terms = pq.read_table(path, columns=["tags"])["tags"].combine_chunks().flatten().drop_null().to_pylist()
        return {term.strip() for term in terms}
    except (ValueError, AttributeError, pa.ArrowException) as error:
        remedy = "Give text with one term a line, or Parquet with lists of terms in a column called tags."
        raise SkilltideError(f"{path} is not a list of terms.", remedy) from error
