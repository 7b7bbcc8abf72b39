"""Hands postings to the store in batches, on a thread of its own so that fetching goes on meanwhile."""

import asyncio
import zlib
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Protocol

from crawler.extraction import Link, Posting
from crawler.page import Page
from crawler.site import Site
from skilltide_core.postings.identity import digest
from skilltide_core.postings.mongo.layout import Document

BATCH_POSTINGS = 500
BATCH_BYTES = 16 * 2**20
#: MongoDB holds no document over 16 MB.
MAX_SAVED_PAGE = 12 * 2**20


class Store(Protocol):
    name: str
    keeps_pages: bool

    def known(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` whose postings are certainly stored."""

    def add(self, postings: Sequence[Document], aliases: Mapping[str, str], pages: Sequence[Document]) -> int:
        """Stores the postings that are new, durably, and says how many they were."""


@dataclass
class Batch:
    """Holds no Scrapy response, since Scrapy stops fetching while too many of those are alive."""

    postings: list[Document] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    pages: list[Document] = field(default_factory=list)
    size: int = 0

    @classmethod
    def of(cls, site: Site, page: Page, postings: Sequence[Posting], link: Link | None, keep_page: bool) -> "Batch":
        """The postings of one page: its own if it was fetched through `link`, else those that it lists."""
        now, keys = datetime.now(UTC), [posting.key for posting in postings]
        batch = cls([posting.document(site, now) for posting in postings], size=len(page.response.body))
        if link and link.key != keys[0]:
            batch.aliases[link.key] = keys[0]
        if keep_page and site.keep_pages_days:
            saved = {
                "_id": keys[0] if link else digest(keys),
                "site": site.name,
                "url": page.response.url,
                "encoding": page.response.encoding,
                "body": page.response.body,
                "listed": link and link.listed,
                "postings": keys,
                "crawled_at": now,
                "expires_at": now + timedelta(days=site.keep_pages_days),
            }
            batch.pages.append(saved)
        return batch

    def is_full(self) -> bool:
        return len(self.postings) >= BATCH_POSTINGS or self.size >= BATCH_BYTES

    def extend(self, other: "Batch") -> None:
        self.postings += other.postings
        self.aliases |= other.aliases
        self.pages += other.pages
        self.size += other.size


class Writer:
    def __init__(self, store: Store) -> None:
        self.store, self.stored = store, 0
        self._batch, self._writing = Batch(), asyncio.Lock()
        self._thread = ThreadPoolExecutor(1, "skilltide-store")
        # A list's next page waits for its look-up, which must not queue behind a write.
        self._lookups = ThreadPoolExecutor(1, "skilltide-known")

    async def known(self, keys: Collection[str]) -> set[str]:
        return await asyncio.wrap_future(self._lookups.submit(self.store.known, keys)) if keys else set()

    async def add(self, batch: Batch) -> None:
        """Waits while the next batch is full too, which makes Scrapy hold back for a slow store."""
        self._batch.extend(batch)
        if self._batch.is_full():
            await self.flush(only_if_full=True)

    async def flush(self, only_if_full: bool = False) -> None:
        async with self._writing:
            if self._batch.is_full() if only_if_full else self._batch.postings:
                batch, self._batch = self._batch, Batch()
                await asyncio.shield(asyncio.wrap_future(self._thread.submit(self._write, batch)))

    def _write(self, batch: Batch) -> None:
        pages = [page | {"body": zlib.compress(page["body"], 1)} for page in batch.pages]
        pages = [page for page in pages if len(page["body"]) <= MAX_SAVED_PAGE]
        self.stored += self.store.add(batch.postings, batch.aliases, pages)

    def close(self) -> None:
        self._lookups.shutdown()
        self._thread.shutdown()
