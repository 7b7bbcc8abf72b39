"""Being a good guest: the site's own hosts only, at the pace that robots.txt and Retry-After ask for."""

import asyncio
import logging
import re
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, cast

import scrapy.downloadermiddlewares.cookies
from scrapy import Request, signals
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.extensions.httpcache import rfc1123_to_epoch
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from tldextract import TLDExtract

from crawler.signs import is_address_of
from crawler.site import host_of

if TYPE_CHECKING:
    from crawler.spider import SiteSpider

MAX_WAIT = 15 * 60
ATTEMPTS = 4
#: Seconds to wait after a 429 that does not say how long. It doubles with each attempt.
BACKOFF = 2.0

log = logging.getLogger("skilltide")

# Scrapy's own would download the public suffix list at the first cookie. The copy in the package will do.
scrapy.downloadermiddlewares.cookies._split_domain = TLDExtract(
    suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
)


class OffSite(IgnoreRequest):
    """The address is on a host that is not the site's."""


class Wall(IgnoreRequest):
    """A redirect to a `challenge` or a `login`, which is not followed."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"a redirect to a {kind} page")
        self.kind = kind


class RulesUnknown(Exception):
    """The host's robots.txt could not be read, so nothing on it is fetched (RFC 9309)."""


@dataclass
class Host:
    crawl_delay: float = 0
    not_before: float = 0
    robots_failure: str | None = None


def _spider(crawler: Crawler) -> "SiteSpider":
    return cast("SiteSpider", crawler.spider)


class Boundary:
    """The first downloader middleware. It sees every request, each hop of a redirect included."""

    def __init__(self, spider: "SiteSpider", agent: str) -> None:
        self._spider, self._agent = spider, agent

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        boundary = cls(_spider(crawler), crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"])
        crawler.signals.connect(boundary.robots_parsed, signals.robots_parsed)
        return boundary

    def process_request(self, request: Request) -> None:
        if earlier := request.meta.get("redirect_urls"):
            for kind in ("challenge", "login"):
                if is_address_of(request.url, kind) and not is_address_of(earlier[0], kind):
                    raise Wall(kind)
        if not self._spider.site.owns(request.url):
            raise OffSite(f"it leads to {host_of(request.url) or 'another scheme'}, which is not under hosts")

    def process_exception(self, request: Request, exception: Exception) -> None:
        # A site that redirects robots.txt to some other page simply has none.
        has_none = isinstance(exception, IgnoreRequest) and not request.url.endswith("/robots.txt")
        if request.meta.get("is_robotstxt_request") and not has_none:
            first = request.meta.get("redirect_urls", [request.url])[0]
            self._spider.hosts[host_of(first)].robots_failure = str(exception) or type(exception).__name__

    def robots_parsed(self, robotparser: RobotParser, request: Request, response: Response) -> None:
        host = self._spider.hosts[host_of(request.url)]
        if response.status >= 500:
            host.robots_failure = f"status {response.status}"
        elif delay := robotparser.crawl_delay(self._agent):
            log.info("robots.txt of %s asks for %g s between requests.", host_of(request.url), delay)
            host.crawl_delay = delay
            host.not_before = max(host.not_before, time.monotonic() + delay)


class PacedHandler(AiohttpDownloadHandler):
    """Waits at the last moment before sending, so that requests which were already queued wait too."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider = _spider(crawler)

    async def download_request(self, request: Request) -> Response:
        name = host_of(request.url)
        host = self._spider.hosts[name]
        if host.robots_failure:
            raise RulesUnknown(f"robots.txt could not be read: {host.robots_failure}")
        for attempt in range(ATTEMPTS):
            await self._turn(host)
            response = await super().download_request(request)
            wait = retry_after(response)
            if wait is None and response.status == 429:
                wait = BACKOFF * 2**attempt
            if wait is None or response.status < 300:
                return response
            if wait > MAX_WAIT:
                self._spider.stop(f"{name} asks not to be visited for {wait / 60:.0f} minutes.", "Crawl again then.")
                return response
            host.not_before = max(host.not_before, time.monotonic() + wait)
            if response.status < 400:
                return response
            log.info("%s answered %d. Waiting %.0f s.", name, response.status, wait)
        if response.status < 500:
            self._spider.blocked(request.url, f"status {response.status}, {ATTEMPTS} times")
        request.meta["dont_retry"] = True
        return response

    async def _turn(self, host: Host) -> None:
        while not self._spider.stopped and (wait := host.not_before - time.monotonic()) > 0:
            await asyncio.sleep(min(wait, 0.5))
        if self._spider.stopped:
            raise IgnoreRequest("the crawl has stopped")
        host.not_before = time.monotonic() + host.crawl_delay


def retry_after(response: Response) -> float | None:
    """Seconds to wait. A date counts from the server's own, as its clock may differ from ours."""
    if not (header := response.headers.get("Retry-After")):
        return None
    if re.fullmatch(rb"\d+(?:\.\d+)?", header.strip()):
        return float(header)
    if (until := rfc1123_to_epoch(header)) is None:
        return None
    return max(0.0, until - (rfc1123_to_epoch(response.headers.get("Date")) or time.time()))
