"""The Bloom filter of stored postings. It only ever saves work: the store has the last word."""

import io
import logging
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from pybloom_live import ScalableBloomFilter

from crawler.state import read_state, write_state
from skilltide_core.postings.mongo.layout import Document
from skilltide_core.postings.mongo.store import MongoStore

CONFIRM_BATCH = 1000

log = logging.getLogger("skilltide")


def empty_filter() -> ScalableBloomFilter:
    return ScalableBloomFilter(initial_capacity=1_000_000, error_rate=0.001, mode=ScalableBloomFilter.SMALL_SET_GROWTH)


def save_filter(file: Path, bloom: ScalableBloomFilter, store: str, as_of: datetime) -> None:
    bits = io.BytesIO()
    bloom.tofile(bits)
    write_state(file, {"store": store, "as_of": as_of.isoformat()}, bits.getvalue())


def load_filter(file: Path, store: str) -> tuple[ScalableBloomFilter, datetime] | None:
    """The filter and the time up to which it is complete. None if it is missing, damaged or another store's."""
    header, bits = read_state(file)
    if header.get("store") != store:
        return None
    return ScalableBloomFilter.fromfile(io.BytesIO(bits)), datetime.fromisoformat(header["as_of"])


class FilteredStore:
    """A MongoDB store that is asked only about the keys which the filter has seen."""

    keeps_pages = True

    def __init__(self, store: MongoStore, file: Path) -> None:
        self._store, self._file, self.name = store, file, store.name
        self._as_of = store.now()
        self._bloom, since = load_filter(file, store.identity) or (empty_filter(), None)
        # A killed crawl, or one on another machine, has stored postings that the saved filter lacks.
        for count, key in enumerate(store.keys(since), 1):
            self._bloom.add(key)
            if count == 1 and since is None:
                log.info("Rebuilding the Bloom filter from %s.", store.name)
        self.save()

    def known(self, keys: Collection[str]) -> set[str]:
        hits = [key for key in keys if key in self._bloom]
        batches = (hits[start : start + CONFIRM_BATCH] for start in range(0, len(hits), CONFIRM_BATCH))
        return {key for batch in batches for key in self._store.known(batch)}

    def add(self, postings: Sequence[Document], aliases: Mapping[str, str], pages: Sequence[Document]) -> int:
        new = self._store.add(postings, aliases, pages)
        for key in (*(posting["_id"] for posting in postings), *aliases):
            self._bloom.add(key)
        return new

    def save(self) -> None:
        save_filter(self._file, self._bloom, self._store.identity, self._as_of)
