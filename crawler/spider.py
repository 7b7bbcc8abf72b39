"""What both spiders share: fetching a posting's page, judging the reply, and stopping."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.extraction import Link, Posting, address_key, first_text, is_shared, posting_on, tidy_url
from crawler.page import Page
from crawler.politeness import Host, OffSite, Wall
from crawler.signs import block_sign, notice, phrase_in
from crawler.site import Site
from crawler.tally import BLOCKED, Tally
from crawler.writer import Batch, Writer
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.columns import TEXT_FIELDS
from skilltide_core.postings.fields.contacts import mask_contacts

GONE = (404, 410)
REFUSED = (401, 403, 412, 418, 999)
#: A posting with less text than this may be a block notice that a loose selector has matched.
_NOTICE_LENGTH = 120


def shown(url: str) -> str:
    """An address for a message: without credentials or tokens."""
    return tidy_url(url) or "an address that is not valid"


def _is_forbidden(error: BaseException) -> bool:
    """Scrapy has no class of its own for a request that robots.txt does not allow."""
    return type(error) is IgnoreRequest and "robots.txt" in str(error)


def reason(error: BaseException) -> str:
    if _is_forbidden(error):
        return "robots.txt does not allow it"
    return mask_contacts(str(error)) or type(error).__name__  # It may quote an address, with a token in it.


class SiteSpider(Spider):
    """With `sample`, it stops at the first page that yields postings."""

    def __init__(self, site: Site, writer: Writer, tally: Tally, sample: bool = False) -> None:
        super().__init__(site.name)
        self.site, self.writer, self.tally, self.sample = site, writer, tally, sample
        self.hosts: defaultdict[str, Host] = defaultdict(Host)
        self.stopped = False
        self.error: BaseException | None = None
        self._met: set[str] = set()
        self._held = Batch()

    def finish(self, error: BaseException | None = None) -> None:
        """Sends no further request. The first error is the one that the crawl ends with."""
        self.error = self.error or error
        if not self.stopped:
            self.stopped = True
            self._closing = asyncio.ensure_future(self.crawler.stop_async(mode="fast"))

    def stop(self, cause: str, *remedy: str) -> None:
        self.finish(SkilltideError(cause, *remedy))

    def blocked(self, url: str, how: str) -> None:
        self.stop(f"{self.name} has blocked the crawl.", f"{shown(url)}: {how}", BLOCKED)

    def is_block(self, page: Page) -> bool:
        if sign := block_sign(page):
            self.blocked(page.url, f"the page says {sign}")
        return bool(sign)

    def request(self, url: str, **options: Any) -> Request:
        return Request(url, headers=self.site.headers | options.pop("headers", {}), **options)

    def read(self, response: Response, embedded: str | None) -> Page:
        self.tally.pages += 1
        return Page(response, self.site.encoding, embedded)

    async def unknown(self, keys: Iterable[str]) -> set[str]:
        """The keys that are neither stored nor met before in this crawl."""
        fresh = set(keys) - self._met
        self._met |= fresh
        known = await self.writer.known(fresh)
        self.tally.known += len(known)
        return fresh - known

    async def requests_for(self, links: Sequence[Link]) -> list[Request]:
        wanted = await self.unknown(link.key for link in links)
        by_key = {link.key: link for link in links if link.key in wanted}
        return [
            self.request(link.url, callback=self.parse_posting, errback=self.posting_failed, cb_kwargs={"link": link})
            for link in by_key.values()
        ]

    async def parse_posting(self, response: Response, link: Link) -> list[Request]:
        page = self.read(response, self.site.embedded)
        if self.stopped or not self.answered(page, link):
            return []
        posting = posting_on(self.site, page, link.listed)
        if self._sent_home(page, link):
            self.tally.expired += not self.is_block(page)
        elif not await self.take(page, link, posting):
            missing = ", ".join(name for name, tried in self.site.fields.items() if not first_text(tried, page))
            why = f"nothing matches {missing}" if missing else "it has no posting with a title and a text"
            self.tally.problem("unmatched", link.key, shown(link.url), why)
        return []

    def answered(self, page: Page, link: Link) -> bool:
        """Whether the reply is a success. Any other is counted for what it is."""
        if 200 <= (status := page.response.status) < 300:
            return True
        if status in GONE:
            self.tally.expired += 1
        elif not self.is_block(page):
            self.tally.problem(
                "refused" if status in REFUSED else "failed", link.key, shown(link.url), f"status {status}"
            )
        return False

    def _sent_home(self, page: Page, link: Link) -> bool:
        """Boards redirect an expired posting to their front page or to a list."""
        return address_key(page.url) != link.key and is_shared(page.url) and not is_shared(link.url)

    async def take(self, page: Page, link: Link, posting: Posting | None) -> bool:
        """Stores a page's own posting, or finds out why there is none. False if that stays unexplained."""
        if posting and posting.whole:
            text = "".join(posting.values.get(name, "") for name in TEXT_FIELDS)
            suspect = len(text) < _NOTICE_LENGTH and (phrase_in(text, "blocked") or phrase_in(text, "challenges"))
            if not (suspect and self.is_block(page)):
                await self.keep(page, [posting], link)
            return True
        if self.is_block(page):
            return True
        if notice(page, "expired"):
            self.tally.expired += 1
            return True
        if posting:
            await self.keep(page, [posting], link)
        return False

    async def keep(self, page: Page, postings: Sequence[Posting], link: Link | None = None) -> None:
        """A posting without title or text waits for a whole one, or for the crawl to pass: a selector may be broken."""
        if not postings:
            return
        self._held.extend(Batch.of(self.site, page, postings, link, self.writer.store.keeps_pages))
        if whole := sum(posting.whole for posting in postings):
            self.tally.read += whole
            self.tally.filled.update(*(posting.values for posting in postings))
            self.tally.page_worked()
            await self.release()
            if self.sample:
                self.finish()

    async def release(self) -> None:
        held, self._held = self._held, Batch()
        await self.writer.add(held)

    def posting_failed(self, failure: Failure) -> None:
        link, error = failure.request.cb_kwargs["link"], failure.value  # type: ignore[attr-defined]
        if self.stopped or error is None:
            return
        if isinstance(error, Wall):
            self.met_wall(link, error)
        elif isinstance(error, OffSite) or _is_forbidden(error):
            self.tally.skip(shown(link.url), reason(error))
        else:
            self.tally.problem("failed", link.key, shown(link.url), reason(error))

    def met_wall(self, link: Link, wall: Wall) -> None:
        self.blocked(link.url, str(wall))

    def list_failed(self, failure: Failure) -> None:
        url, error = failure.request.url, failure.value  # type: ignore[attr-defined]
        if self.stopped or error is None:
            return
        url = failure.request.meta.get("redirect_urls", [url])[0]  # type: ignore[attr-defined]
        if isinstance(error, Wall):
            self.blocked(url, str(error))
        else:
            self.tally.list_problem(shown(url), reason(error))

    def list_answered(self, page: Page) -> bool:
        if 200 <= (status := page.response.status) < 300:
            return True
        if status in REFUSED:
            self.blocked(page.url, f"status {status}")
        elif not self.is_block(page):
            self.tally.list_problem(shown(page.url), f"status {status}")
        return False

    def check(self) -> None:
        """Raises if the crawl, having run to its end, did not do its job."""
        self.tally.check()
