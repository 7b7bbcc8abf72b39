"""Where résumés come from: a file, standard input, a folder or a MongoDB collection."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from skilltide.matching.documents import MOST_BYTES, document_text
from skilltide.matching.terms import spellings
from skilltide_core.errors import SkilltideError

DEFAULT_COLLECTION = "resumes"
_PRIVATE = frozenset(spellings("name_label", "personal_label", "contact_label"))
_LABELS = frozenset(spellings("title_label", "city_label", "pay_label", "years_label"))
_ENDS_A_SPAN = re.compile(r"^(?:end|to|until)\b|结束|离职|截止")


class Document(NamedTuple):
    id: str
    #: What a message calls it.
    name: str
    read: Callable[[], str]


def holds_many(source: str | os.PathLike[str]) -> bool:
    return os.path.isdir(source)  # noqa: PTH112 (Path.is_dir raises on a name that is too long, and quotes it)


def documents(
    source: str | os.PathLike[str], encoding: str | None = None, key: str | None = None
) -> Iterator[Document]:
    """`key` picks one document of a collection by its `_id` or `id`."""
    given = os.fspath(source)
    if given.strip().lower().startswith("mongodb"):
        from skilltide_core.postings.mongo import is_mongo_uri

        if is_mongo_uri(given):
            yield from _stored(given, encoding, key)
            return
    if key is not None:
        raise SkilltideError("--id picks a résumé in MongoDB, but the résumé given is not a mongodb:// URI.")
    if given == "-":
        name = "Standard input"
        yield Document("-", name, lambda: document_text(sys.stdin.buffer.read(MOST_BYTES + 1), name, encoding))
    elif holds_many(given):
        for path in sorted(Path(given).rglob("*")):
            inner = path.relative_to(given)
            if path.is_file() and not any(part.startswith((".", "~$", "__MACOSX")) for part in inner.parts):
                yield _file(path, inner.as_posix(), encoding)
    elif os.path.exists(given):  # noqa: PTH110
        yield _file(Path(given), given, encoding)
    elif re.fullmatch(r"[^\n,，。:：]{1,200}\.(?i:txt|md|html?|mht|docx?|rtf|pdf)", given):
        raise SkilltideError(f"{given} does not exist.")
    else:  # It may be the résumé itself, so it is not repeated.
        raise SkilltideError(
            "The résumé given does not exist as a file or folder.",
            "Give its path. For its text, give - and use standard input, or in Python pass text=.",
        )


def _file(path: Path, name: str, encoding: str | None) -> Document:
    name = os.fsencode(name).decode(errors="replace")

    def read() -> str:
        try:
            with path.open("rb") as file:
                return document_text(file.read(MOST_BYTES + 1), name, encoding)
        except OSError as error:
            raise SkilltideError(f"{name} cannot be read: {error.strerror}.") from None

    return Document(name, name, read)


def _stored(uri: str, encoding: str | None, key: str | None) -> Iterator[Document]:
    from bson import ObjectId

    from skilltide_core.postings.mongo.connection import Address

    address = Address.parse(uri)
    if "." not in uri.partition("?")[0].rpartition("/")[2]:
        address = replace(address, collection=DEFAULT_COLLECTION)
    query: dict[str, Any] = {}
    if key is not None:
        forms = [key, *([ObjectId(key)] if ObjectId.is_valid(key) else [])]
        forms += [int(key)] if key.isdecimal() and len(key) < 19 else []
        query = {"$or": [{field: {"$in": forms}} for field in ("_id", "id")]}
    name = None
    with address.explaining(), address.client() as client:
        for record in client[address.database][address.collection].find(query):
            number = str(record.pop("_id"))
            name = f"The document {number} of {address.name}"
            yield Document(number, name, partial(_record_text, record, name, encoding))
    if not name:
        raise SkilltideError(f"{address.name} has no résumé{'' if key is None else f' with the id {key}'}.")


def _record_text(value: Any, name: str, encoding: str | None, in_list: bool = False) -> str:
    """A document's values, one to a line, or for an entry of a list, such as one job, all on one line."""
    if isinstance(value, bytes):
        return document_text(value, name, encoding)
    if isinstance(value, list):
        entries = any(isinstance(item, dict) for item in value)
        return ("\n" if entries else "、").join(_record_text(item, name, encoding, True) for item in value)
    if isinstance(value, datetime):
        return f"{value:%Y.%m}"
    if not isinstance(value, dict):
        text = "" if value is None else str(value)
        return document_text(text.encode(), name, "utf-8") if "</" in text else text
    text = ""
    for field, inner in value.items():
        label = re.sub("_|(?<=[a-z])(?=[A-Z])", " ", field).lower().strip()
        # In a list, `name` is a skill's or an employer's.
        if label in ("id", "filename", "file name", "文件名") or (
            label in _PRIVATE and not (in_list and label == "name")
        ):
            continue
        said = _record_text(inner, name, encoding, in_list)
        if in_list and _ENDS_A_SPAN.search(label):
            text += f" - {said or '至今'}"
        else:
            text += (" | " if in_list else "\n") + (f"{label}:{said}" if label in _LABELS else said)
    return text
