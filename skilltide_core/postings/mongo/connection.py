"""Where a collection is and how to reach it, without ever showing the password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote

from pymongo import MongoClient
from pymongo.errors import ConnectionFailure, OperationFailure, PyMongoError

from skilltide_core.errors import SkilltideError

DEFAULT_COLLECTION = "postings"
_FORM = "Write it as mongodb://[USER:PASSWORD@]HOST[:PORT]/DATABASE[.COLLECTION]."
_ESCAPING = "In a user name or password, write @ : / ? % as %40 %3A %2F %3F %25."
# Strict, because with a stray @ or / part of the password would be taken for the host and be shown.
_HOST = r"(?:\[[0-9a-f:.]+\]|[^\s@/?:,\[\]]+)(?::\d+)?"
_URI = re.compile(
    rf"(?P<scheme>mongodb(?:\+srv)?://)(?:[^@/?]*@)?(?P<hosts>{_HOST}(?:,{_HOST})*)"
    r"(?:/(?P<path>[^@/?]*))?(?:\?(?P<options>[^@]*))?"
)
_TIMEOUTS = {"serverSelectionTimeoutMS": 5000, "connectTimeoutMS": 10_000}
_UNAUTHORIZED, _AUTHENTICATION_FAILED = 13, 18


def is_mongo_uri(text: str) -> bool:
    """Whether an input is meant as a MongoDB URI, valid or not, and so must not be shown as typed."""
    return text.strip().lower().startswith(("mongodb:", "mongodb+srv:"))


@dataclass(frozen=True)
class Address:
    uri: str = field(repr=False)
    server: str
    database: str
    collection: str

    @classmethod
    def parse(cls, uri: str) -> "Address":
        if not (parts := _URI.fullmatch(uri.strip())):
            raise SkilltideError("The MongoDB URI is not valid.", _FORM, _ESCAPING)
        database, _, collection = unquote(parts["path"] or "").partition(".")
        if not database:
            raise SkilltideError("The MongoDB URI names no database.", _FORM)
        return cls(parts[0], parts["scheme"] + parts["hosts"], database, collection or DEFAULT_COLLECTION)

    @property
    def name(self) -> str:
        """The URI without its credentials and options."""
        return f"{self.server}/{self.database}.{self.collection}"

    def client(self) -> MongoClient[dict[str, Any]]:
        given = {name.lower() for name, _ in parse_qsl(self.uri.partition("?")[2])}
        timeouts: dict[str, Any] = {name: wait for name, wait in _TIMEOUTS.items() if name.lower() not in given}
        try:
            return MongoClient(
                self.uri,
                tz_aware=True,
                datetime_conversion="DATETIME_AUTO",
                unicode_decode_error_handler="replace",
                **timeouts,
            )
        except (PyMongoError, ValueError, TypeError, OSError):
            # The driver's own message may quote any part of the URI.
            raise SkilltideError(
                f"The URI of {self.name} has credentials or options that are not valid.", _FORM, _ESCAPING
            ) from None

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns the driver's errors into ones that a user can act on."""
        try:
            yield
        except ConnectionFailure as error:
            raise SkilltideError(
                f"MongoDB at {self.server} cannot be reached: {str(error).partition(' (configured')[0][:200]}",
                "Check the host and port, and that the server is running. `make services` starts a local one.",
            ) from None
        except PyMongoError as error:
            code = error.code if isinstance(error, OperationFailure) else None
            if code == _AUTHENTICATION_FAILED:
                raise SkilltideError(
                    f"MongoDB at {self.server} refused the user name or password.",
                    "If the user is defined in another database, add ?authSource=admin to the URI.",
                ) from None
            if code == _UNAUTHORIZED:
                raise SkilltideError(
                    f"MongoDB does not allow this user access to {self.name}.",
                    "Put a user in the URI who has the role read (for a run) or readWrite (for a crawl).",
                ) from None
            cause = str(error).partition(", full error")[0][:300]
            raise SkilltideError(f"MongoDB failed on {self.name}: {cause}") from None
