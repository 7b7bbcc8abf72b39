"""The collections that a crawl writes: postings, the other addresses that lead to them, and saved pages."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from pymongo import UpdateOne, WriteConcern

from skilltide_core.postings.mongo.connection import Address
from skilltide_core.postings.mongo.layout import (
    FORMAT_VERSION,
    OVERLAP,
    STAMP,
    Document,
    collection_id,
    describe,
    refuse_newer,
    server_time,
    time_index,
)

# Acknowledged means on disk, and on most members of a replica set.
_DURABLE = WriteConcern(w="majority", j=True, wtimeout=60_000)
_STAMPED = {"$currentDate": {STAMP: True}}
_BOOKKEEPING = ("_id", "format_version", "crawled_at", STAMP)


class MongoStore:
    """A posting's `_id` is its key, so that no crash, retry or second crawler can store it twice."""

    def __init__(self, uri: str) -> None:
        self._address = Address.parse(uri)
        self.name = self._address.name
        self._client = self._address.client()
        self._database = self._client.get_database(self._address.database, write_concern=_DURABLE)
        self._postings = self._database[self._address.collection]
        self._aliases, self._pages = self._postings["aliases"], self._postings["pages"]
        try:
            self.identity = self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> str:
        with self._address.explaining():
            self._postings.create_index(time_index(STAMP))
            refuse_newer(self._postings.find_one(sort=[(STAMP, -1)]), self.name)
            self._postings.create_index(time_index("crawled_at"))
            self._aliases.create_index(STAMP)
            self._pages.create_index("expires_at", expireAfterSeconds=0)
            return collection_id(describe(self._database, self._postings.name) or {}) or self.name

    def close(self) -> None:
        self._client.close()

    def now(self) -> datetime:
        with self._address.explaining():
            return server_time(self._database)

    def keys(self, since: datetime | None) -> Iterator[str]:
        """The keys of postings and aliases: all of them, or at least those written after `since`."""
        query = {STAMP: {"$gte": since - OVERLAP}} if since else {"_id": {"$gte": ""}}
        with self._address.explaining():
            for collection in (self._postings, self._aliases):
                yield from (str(found["_id"]) for found in collection.find(query, {"_id": True}))

    def known(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` that name a stored posting, directly or as an alias."""
        with self._address.explaining():
            stored = self._stored(keys)
            if others := [key for key in keys if key not in stored]:
                aliases = list(self._aliases.find({"_id": {"$in": others}}))
                targets = self._stored([alias["posting"] for alias in aliases])
                stored |= {alias["_id"] for alias in aliases if alias["posting"] in targets}
        return stored

    def _stored(self, keys: Collection[str]) -> set[str]:
        return {found["_id"] for found in self._postings.find({"_id": {"$in": list(keys)}}, {"_id": True})}

    def add(self, postings: Sequence[Document], aliases: Mapping[str, str], pages: Sequence[Document]) -> int:
        """Returns how many postings were new, once the server has acknowledged everything."""
        version = {"format_version": FORMAT_VERSION}
        new = 0
        # In this order, a stored posting always has its page and an alias always has its posting.
        with self._address.explaining():
            if pages:
                self._pages.bulk_write([_upsert(page, {"$set": page | version}) for page in pages])
            if postings:
                inserts = [_upsert(posting, {"$setOnInsert": posting | version} | _STAMPED) for posting in postings]
                new = self._postings.bulk_write(inserts).upserted_count
            if aliases:
                self._aliases.bulk_write(
                    [
                        _upsert({"_id": key}, {"$set": {"posting": to} | version} | _STAMPED)
                        for key, to in aliases.items()
                    ]
                )
        return new

    def pages(self, site: str) -> Iterator[Document]:
        with self._address.explaining():
            for page in self._pages.find({"site": site}, batch_size=200):
                refuse_newer(page, self.name)
                yield page

    def mend(self, postings: Sequence[Document]) -> int:
        """Gives stored postings these values in place of their own. Returns how many that changed."""
        with self._address.explaining():
            found = self._postings.find({"_id": {"$in": [posting["_id"] for posting in postings]}})
            stored = {posting["_id"]: posting for posting in found}
            changes = []
            for posting in postings:
                if (old := stored.get(posting["_id"])) and (values := _values(posting)) != _values(old):
                    # The warehouse lets the latest crawl win, so the mended reading must be the later one.
                    later = {"crawled_at": old["crawled_at"] + timedelta(milliseconds=1)}
                    gone = dict.fromkeys(_values(old).keys() - values.keys(), "")
                    changes.append(UpdateOne({"_id": old["_id"]}, {"$set": values | later, "$unset": gone} | _STAMPED))
            return self._postings.bulk_write(changes).modified_count if changes else 0


def _upsert(document: Document, update: Mapping[str, object]) -> UpdateOne:
    return UpdateOne({"_id": document["_id"]}, update, upsert=True)


def _values(posting: Document) -> Document:
    return {name: value for name, value in posting.items() if name not in _BOOKKEEPING}
