"""Runs one spider to its end, on an event loop of its own."""

import asyncio
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import cast

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from crawler.discovery_spider import DiscoverySpider
from crawler.list_spider import ListSpider
from crawler.scrapy_settings import scrapy_settings
from crawler.site import Site
from crawler.spider import SiteSpider
from crawler.tally import CrawlSummary, Tally
from crawler.writer import Store, Writer
from skilltide_core.errors import SkilltideError

#: The longest that a fetched posting waits to be stored, and so the most work that a crash undoes.
FLUSH_SECONDS = 1.0
PROGRESS_SECONDS = 15

log = logging.getLogger("skilltide")


def run_spider(site: Site, store: Store, tally: Tally, sample: bool = False) -> CrawlSummary:
    """On another thread, so that it also works where a loop is running already, as in a notebook."""
    interrupted = threading.Event()
    with _scrapy_log(site), closing(Writer(store)) as writer, ThreadPoolExecutor(1, "skilltide-crawl") as thread:
        try:
            thread.submit(asyncio.run, _crawl(site, writer, tally, sample, interrupted)).result()
        finally:
            interrupted.set()
    defined = {**(site.listing.fields if site.listing else {}), **site.fields}
    if tally.filled and (missing := [name for name in defined if name not in tally.filled]):
        log.warning("No value was found for: %s", ", ".join(missing))
    return tally.summary(writer.stored)


async def _crawl(site: Site, writer: Writer, tally: Tally, sample: bool, interrupted: threading.Event) -> None:
    crawler = Crawler(ListSpider if site.listing else DiscoverySpider, scrapy_settings(site.settings))

    def callback_raised(failure: Failure, spider: SiteSpider) -> None:
        spider.finish(failure.value)

    crawler.signals.connect(callback_raised, signals.spider_error)
    crawling = asyncio.create_task(crawler.crawl_async(site, writer, tally, sample))
    reported = time.monotonic()
    while not (await asyncio.wait([crawling], timeout=FLUSH_SECONDS))[0]:
        spider = cast(SiteSpider, crawler.spider)
        try:
            await writer.flush()
        except Exception as error:
            spider.finish(error)
        if interrupted.is_set():
            spider.stop("The crawl was interrupted.")
        if time.monotonic() - reported > PROGRESS_SECONDS:
            reported = time.monotonic()
            log.info("%s", tally.summary(writer.stored))
    try:
        crawling.result()
    except (ValueError, TypeError, ImportError, NameError) as error:
        if not site.settings:
            raise
        raise SkilltideError(f"Scrapy cannot start with the settings of {site.name}: {error}") from error
    spider = cast(SiteSpider, crawler.spider)
    await writer.flush()
    if spider.error:
        raise spider.error
    spider.check()
    await spider.release()
    await writer.flush()


@contextmanager
def _scrapy_log(site: Site) -> Iterator[None]:
    """Scrapy's own log is shown only if the site's settings name a LOG_LEVEL."""
    scrapy_log, level = logging.getLogger("scrapy"), str(site.settings.get("LOG_LEVEL", "")).upper()
    before = scrapy_log.level, scrapy_log.propagate
    handler = logging.StreamHandler()
    scrapy_log.setLevel(logging.getLevelNamesMapping().get(level, logging.CRITICAL))
    scrapy_log.propagate = False
    scrapy_log.addHandler(handler)
    try:
        yield
    finally:
        scrapy_log.removeHandler(handler)
        scrapy_log.setLevel(before[0])
        scrapy_log.propagate = before[1]
