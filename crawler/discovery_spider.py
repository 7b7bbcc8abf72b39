"""Finds postings on a site that defines no list, through its sitemaps and links."""

import gzip
import io
import logging
import zlib
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import urljoin, urlsplit

from lxml import etree
from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.linkextractors import IGNORED_EXTENSIONS
from scrapy.robotstxt import RobotParser
from twisted.python.failure import Failure

from crawler.extraction import (
    Link,
    Posting,
    Values,
    address_key,
    is_shared,
    link_to,
    own_job,
    posting_on,
    postings_declared,
)
from crawler.page import Page
from crawler.politeness import Wall
from crawler.schema_org import job_postings
from crawler.signs import is_address_of
from crawler.spider import GONE, SiteSpider, shown
from skilltide_core.errors import SkilltideError

SAMPLE_PAGES = 50
#: The sitemap protocol allows 50 MB, unpacked.
MAX_SITEMAP = 64 * 2**20
_NOT_PAGES = {f".{extension}" for extension in (*IGNORED_EXTENSIONS, "gz", "xml", "json")}
_LINKS = etree.XPath("//a/@href | //area/@href | //link[@rel='next']/@href | //iframe/@src", smart_strings=False)
_LOCATIONS = etree.XPath("/*/*/*[local-name()='loc']/text()", smart_strings=False)

log = logging.getLogger("skilltide")


class DiscoverySpider(SiteSpider):
    async def start(self) -> AsyncIterator[Request]:
        self._sitemaps: set[str] = set()
        self._starts = {address_key(url) for url in self.site.start_urls}
        self._met.update(filter(None, self._starts))
        self._other_pages = 0
        self.crawler.signals.connect(self._robots_parsed, signals.robots_parsed)
        for url in self.site.start_urls:
            yield self.request(url, callback=self.parse_start, errback=self.list_failed)
        for request in self._sitemap_requests(urljoin(url, "/sitemap.xml") for url in self.site.start_urls):
            yield request.replace(cb_kwargs={"guessed": True})

    def _robots_parsed(self, robotparser: RobotParser, request: Request) -> None:
        for sitemap in self._sitemap_requests(urljoin(request.url, url) for url in robotparser.sitemaps()):
            self.crawler.engine.crawl(sitemap)

    def _sitemap_requests(self, urls: Iterable[str]) -> list[Request]:
        new = [url for url in dict.fromkeys(urls) if url not in self._sitemaps and self.site.owns(url)]
        self._sitemaps.update(new)
        return [self.request(url, callback=self.parse_sitemap, errback=self.sitemap_failed) for url in new]

    async def parse_start(self, response: Response) -> list[Request]:
        page = self.read(response, self.site.embedded)
        if self.stopped or not self.list_answered(page):
            return []
        sitemap = _sitemap(response.body)
        return await (self._explore(page, None) if sitemap is None else self._follow_sitemap(sitemap, page))

    async def parse_sitemap(self, response: Response, guessed: bool = False) -> list[Request]:
        page = self.read(response, None)
        # Sites answer for a file that they do not have in every way there is.
        absent = response.status in GONE or (guessed and response.status < 500)
        if (sitemap := _sitemap(response.body)) is not None and not self.stopped:
            return await self._follow_sitemap(sitemap, page)
        if not absent and self.list_answered(page) and not self.is_block(page):
            log.warning("%s is not a sitemap.", shown(page.url))
        return []

    def sitemap_failed(self, failure: Failure) -> None:
        if not failure.check(IgnoreRequest):
            self.list_failed(failure)

    async def _follow_sitemap(self, sitemap: etree._Element, page: Page) -> list[Request]:
        locations = [location.strip() for location in _LOCATIONS(sitemap)]
        if sitemap.tag.endswith("sitemapindex"):
            return self._sitemap_requests(filter(None, map(page.resolve, locations)))
        return await self._follow(link_to(location, page) for location in locations)

    async def parse_posting(self, response: Response, link: Link) -> list[Request]:
        page = self.read(response, self.site.embedded)
        if response.status in GONE:  # Any broken link, not only an expired posting.
            return []
        return await self._explore(page, link) if not self.stopped and self.answered(page, link) else []

    async def _explore(self, page: Page, link: Link | None) -> list[Request]:
        """Only a page that is one posting's own is ever marked as seen: any other may list new ones tomorrow."""
        jobs = job_postings(page)
        links = [link_to(href, page) for href in _LINKS(page.html)]
        if posting := self._own_posting(page, jobs, is_start=link is None):
            link = link or Link(page.url, posting.key, {})
            if not await self.take(page, link, posting):
                self.tally.problem("unmatched", link.key, shown(page.url), "its JobPosting has no title or no text")
        elif jobs or not self.is_block(page):
            # A job with a page of its own on the site is read there, where it is whole.
            links += [self._page_of(job, page) for job in jobs]
            here = postings_declared(self.site, page, [job for job in jobs if not self._page_of(job, page)])
            wanted = await self.unknown(one.key for one in here)
            await self.keep(page, [one for one in here if one.key in wanted])
            self.tally.page_worked()
            self._count_other_page()
        return await self._follow(links)

    def _own_posting(self, page: Page, jobs: list[Values], is_start: bool) -> Posting | None:
        if is_shared(page.url):
            return None
        if own_job(page, jobs) or (len(jobs) == 1 and not is_start and not self._page_of(jobs[0], page)):
            return posting_on(self.site, page, {}, jobs)
        selected = posting_on(self.site, page, {}, []) if self.site.fields else None
        return selected if selected and selected.whole else None

    def _page_of(self, job: Values, page: Page) -> Link | None:
        """Another page of the site that the job names as its own."""
        link = link_to(job["url"], page) if "url" in job else None
        if link and self.site.owns(link.url) and not is_shared(link.url):
            return None if link.key in self._starts or link.key == address_key(page.url) else link
        return None

    def _count_other_page(self) -> None:
        self._other_pages += 1
        if self.sample and self._other_pages >= SAMPLE_PAGES:
            self.finish()
        elif self._other_pages == self.site.max_pages:
            log.warning("Following no more links after %d pages without a posting (max_pages).", self._other_pages)

    async def _follow(self, links: Iterable[Link | None]) -> list[Request]:
        if self._other_pages >= self.site.max_pages:
            return []
        return await self.requests_for([link for link in links if link and self._is_worth_a_visit(link)])

    def _is_worth_a_visit(self, link: Link) -> bool:
        return (
            link.key not in self._met
            and self.site.owns(link.url)
            and PurePosixPath(urlsplit(link.url).path).suffix.lower() not in _NOT_PAGES
            and not (is_address_of(link.url, "login") or is_address_of(link.url, "challenge"))
        )

    def met_wall(self, link: Link, wall: Wall) -> None:
        # Any site has links that ask for a login, such as `apply`.
        if wall.kind == "login":
            self.tally.skip(shown(link.url), str(wall))
        else:
            super().met_wall(link, wall)

    def check(self) -> None:
        super().check()
        if not (self.tally.read or self.tally.known):
            raise SkilltideError(
                f"No posting was found in {self.tally.pages:,} pages of {self.name}.",
                "With no selectors, a site must carry schema.org JobPosting data. Add list and posting to its file.",
            )


def _sitemap(body: bytes) -> etree._Element | None:
    with suppress(OSError, EOFError, zlib.error, etree.XMLSyntaxError):
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_SITEMAP)
        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
        root = etree.fromstring(body.lstrip(), parser)
        if root is not None and str(root.tag).endswith(("urlset", "sitemapindex")):
            return root
    return None
