"""What the store and the reader agree on."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from pymongo.database import Database

from skilltide_core.errors import SkilltideError

Document = dict[str, Any]

FORMAT_VERSION = 1
#: The server's clock at the write.
STAMP = "stored_at"
#: A write is stamped before it commits, so whoever reads "since then" starts this much earlier.
OVERLAP = timedelta(minutes=10)


def time_index(field: str) -> list[tuple[str, int]]:
    """With `_id` the keys are unique, so that any run of equal times can be cut into ranges."""
    return [(field, 1), ("_id", 1)]


def server_time(database: Database[Document]) -> datetime:
    now: datetime = database.command("hello")["localTime"]
    return now


def describe(database: Database[Document], collection: str) -> Mapping[str, Any] | None:
    """The server's entry for a collection, if there is one."""
    return next(database.list_collections(filter={"name": collection}), None)


def collection_id(description: Mapping[str, Any]) -> str | None:
    """The same under any host name, and new when the collection is dropped and made again. A view has none."""
    uuid = description.get("info", {}).get("uuid")
    return None if uuid is None else bytes(uuid).hex()


def refuse_newer(document: Mapping[str, Any] | None, where: str) -> None:
    version = (document or {}).get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise SkilltideError(
            f"{where} was written in format {version}, and this skilltide reads format {FORMAT_VERSION}.",
            "Upgrade skilltide.",
        )
