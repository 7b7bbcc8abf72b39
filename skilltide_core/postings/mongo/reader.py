"""A collection as an input: cut into ranges of an index, which workers read side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pymongo.collection
import xxhash
from bson import DatetimeMS, MinKey, Timestamp
from pymongo.cursor import Cursor

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.documents import read_documents
from skilltide_core.postings.fields.dates import CHINA
from skilltide_core.postings.mongo.connection import Address
from skilltide_core.postings.mongo.layout import (
    OVERLAP,
    STAMP,
    Document,
    collection_id,
    describe,
    refuse_newer,
    server_time,
    time_index,
)
from skilltide_core.postings.record import ReadOptions

PIECE_DOCUMENTS = 20_000
BATCH_DOCUMENTS = 2_000
_CRAWLED = "crawled_at"
_ID_INDEX = [("_id", 1)]
# In an index, all dates lie between these two values.
_FIRST_DATE, _AFTER_DATES = DatetimeMS(-(2**63)), Timestamp(0, 0)

Key = dict[str, Any]


@dataclass(frozen=True)
class Window:
    """Leaves out the documents whose `field` is a date before `start`, or from `end` on. All others are in."""

    field: str
    start: datetime | None = None
    end: datetime | None = None

    def query(self) -> Document:
        outside = [{self.field: {test: at}} for test, at in (("$lt", self.start), ("$gte", self.end)) if at]
        return {"$nor": outside} if outside else {}

    def spans(self) -> list["Span"]:
        """The stretches of the field's index that hold those documents."""

        def key(value: Any) -> Key:
            return {self.field: value, "_id": MinKey()}

        index = time_index(self.field)
        return [
            Span(index, None, key(_FIRST_DATE)),
            Span(index, key(self.start or _FIRST_DATE), key(self.end or _AFTER_DATES)),
            Span(index, key(_AFTER_DATES), None),
        ]


@dataclass(frozen=True)
class Span:
    """Index keys from `low` up to `high`. Unlike `$gte` and `$lt`, index bounds reach across types."""

    index: list[tuple[str, int]] | None = None
    low: Key | None = None
    high: Key | None = None

    def find(self, collection: pymongo.collection.Collection[Document], **options: Any) -> Cursor[Document]:
        return collection.find(hint=self.index, min=self.low, max=self.high, **options)

    def cut(self, collection: pymongo.collection.Collection[Document]) -> Iterator[tuple["Span", int]]:
        """Adjoining spans and their sizes. Only the index is read."""
        rest = self
        while key := next(rest.find(collection, return_key=True, skip=PIECE_DOCUMENTS, limit=1), None):
            yield replace(rest, high=key), PIECE_DOCUMENTS
            rest = replace(rest, low=key)
        if size := sum(1 for _ in rest.find(collection, return_key=True)):
            yield rest, size


@dataclass(frozen=True)
class Range:
    """The piece of a collection that one worker reads, over its own connection."""

    address: Address
    options: ReadOptions
    window: Window
    span: Span
    first_row: int

    def read(self) -> Iterator[pa.RecordBatch]:
        address, row = self.address, self.first_row
        # A column that the user mapped may be the crawl time in place of the one that the server would test.
        query = {} if self.window.field in self.options.columns else self.window.query()
        with address.explaining(), address.client() as client:
            collection = client[address.database][address.collection]
            cursor = self.span.find(collection, filter=query, batch_size=BATCH_DOCUMENTS)
            while documents := list(islice(cursor, BATCH_DOCUMENTS)):
                for document in documents:
                    refuse_newer(document, address.name)
                batch = read_documents(documents, address.name, range(row, row + len(documents)), self.options)
                row += len(documents)
                yield self._within_days(batch) if self.window.field == _CRAWLED else batch

    def _within_days(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Other scrapers keep the crawl time as text or under another name, which only the parsers can read."""
        for test, limit in ((pc.greater_equal, self.window.start), (pc.less, self.window.end)):
            if limit:
                times = batch.column(_CRAWLED)
                batch = batch.filter(test(times, pa.scalar(limit, times.type)).fill_null(True))
        return batch


@dataclass(frozen=True)
class Collection:
    address: Address
    options: ReadOptions
    window: Window
    uuid: str | None
    #: The server's time when the read was planned: hand it to `since` next time. None for a range of days.
    watermark: datetime | None

    @property
    def name(self) -> str:
        return self.address.name

    def identity(self) -> str:
        return self.uuid or xxhash.xxh3_128_hexdigest(self.name.encode())

    def since(self, watermark: datetime | None) -> "Collection":
        """What was written after an earlier read's watermark, and all that has no stamp.

        A range of days is read whole whatever the watermark, and so is a server whose clock has gone back.
        """
        if watermark is None or self.watermark is None or watermark.timestamp() > self.watermark.timestamp():
            return self
        return replace(self, window=Window(STAMP, watermark - OVERLAP))

    def pieces(self) -> Sequence[Range]:
        pieces, row = [], 1
        with self.address.explaining(), self.address.client() as client:
            for span, size in self._plan(client[self.address.database][self.address.collection]):
                pieces.append(Range(self.address, self.options, self.window, span, row))
                row += size
        return pieces

    def _plan(self, collection: pymongo.collection.Collection[Document]) -> list[tuple[Span, int]]:
        description = describe(collection.database, collection.name) or {}
        if "idIndex" not in description or "collation" in description["options"]:
            return [(Span(), 0)]  # A view has no index, and a collated one holds no keys that could be bounds.
        indexes = [list(index["key"].items()) for index in collection.list_indexes()]
        if time_index(STAMP) in indexes:
            refuse_newer(collection.find_one(sort=[(STAMP, -1)]), self.name)
        narrowed = self.window.query() and self.window.field not in self.options.columns
        spans = self.window.spans() if narrowed and time_index(self.window.field) in indexes else [Span(_ID_INDEX)]
        return [part for span in spans for part in span.cut(collection)]


def open_collection(
    uri: str, options: ReadOptions, *, start: date | None = None, end: date | None = None
) -> Collection:
    """The collection that `uri` names, or what was crawled into it from `start` to `end` (days in Asia/Shanghai)."""
    address = Address.parse(uri)
    if start and end and start > end:
        raise SkilltideError(f"The first day, {start}, is after the last, {end}.")
    with address.explaining(), address.client() as client:
        database = client[address.database]
        now = server_time(database)
        if not (description := describe(database, address.collection)):
            raise _missing(address, sorted(database.list_collection_names()))
    if not (start or end):
        return Collection(address, options, Window(STAMP), collection_id(description), now)
    after = end + timedelta(days=1) if end and end < date.max else None
    days = Window(_CRAWLED, _midnight(start), _midnight(after))
    return Collection(address, options, days, collection_id(description), None)


def _midnight(day: date | None) -> datetime | None:
    return datetime.combine(day, time(), CHINA) if day else None


def _missing(address: Address, found: list[str]) -> SkilltideError:
    if not found:
        return SkilltideError(
            f"MongoDB at {address.server} has no database {address.database}.",
            "Check its name, or fill it with `skilltide crawl SITE --mongo URI`.",
        )
    return SkilltideError(
        f"The database {address.database} has no collection {address.collection}.",
        f"Collections found: {', '.join(found)}",
        f"Name one as {address.server}/{address.database}.COLLECTION",
    )
