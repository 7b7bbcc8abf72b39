"""A crawl from start to end: the lock, the store, the spider and what is remembered for next time."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from crawler.engine import run_spider
from crawler.file_store import FileStore
from crawler.seen import FilteredStore
from crawler.site import Site
from crawler.state import read_state, state_file, write_state
from crawler.tally import CrawlSummary, Tally
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.mongo.layout import Document
from skilltide_core.postings.mongo.store import MongoStore

log = logging.getLogger("skilltide")


def crawl_to_mongo(site: Site, uri: str, state: Path | None) -> CrawlSummary:
    with _only_crawl_of(site, state), closing(MongoStore(uri)) as mongo:
        return _crawl(site, FilteredStore(mongo, state_file(state, "bloom", mongo.name)), state)


def crawl_to_file(site: Site, file: Path, state: Path | None) -> CrawlSummary:
    aliases = state_file(state, "aliases", str(file.resolve()))
    with _only_crawl_of(site, state), closing(FileStore(file, aliases)) as store:
        return _crawl(site, store, state)


def sample(site: Site) -> list[Document]:
    """The postings of the first page that has any. Nothing is stored or remembered."""
    store = _Sample()
    run_spider(site, store, Tally(site.name), sample=True)
    return store.postings


def _crawl(site: Site, store: FilteredStore | FileStore, state: Path | None) -> CrawlSummary:
    odd_pages = state_file(state, "odd", site.name, site.start_urls, store.name)
    tally = Tally(site.name, read_state(odd_pages)[0].get("keys", ()))
    try:
        summary = run_spider(site, store, tally)
    finally:
        store.save()
    write_state(odd_pages, {"keys": sorted(tally.odd)})
    return summary


@contextmanager
def _only_crawl_of(site: Site, state: Path | None) -> Iterator[None]:
    """Two at once would store nothing twice, but would ask twice as much of the site."""
    try:
        held = FileLock(state_file(state, "lock", site.name, sorted(site.start_hosts))).acquire(blocking=False)
    except Timeout:
        raise SkilltideError(f"Another crawl of {site.name} is running.", "Wait for it to end.") from None
    with held:
        yield


class _Sample:
    name, keeps_pages = "", False

    def __init__(self) -> None:
        self.postings: list[Document] = []

    def known(self, keys: Collection[str]) -> set[str]:
        return set()

    def add(self, postings: Sequence[Document], aliases: Mapping[str, str], pages: Sequence[Document]) -> int:
        self.postings += postings
        return len(postings)
