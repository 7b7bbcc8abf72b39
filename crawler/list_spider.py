"""Pages through a site's lists. Every list is read to its end on every crawl, whatever is known already."""

import json
import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from scrapy import Request
from scrapy.http import Response

from crawler.extraction import Posting, first_text, links_in, postings_in
from crawler.page import Page
from crawler.signs import phrase_in, reports_failure
from crawler.site import Listing, fill, fill_url
from crawler.spider import GONE, SiteSpider, shown
from crawler.tally import MEND
from skilltide_core.errors import SkilltideError

#: Many boards answer any page number with their last page. One repeat alone may be a list that has shifted.
REPEATS = 2

log = logging.getLogger("skilltide")


@dataclass
class Chain:
    """The pages that follow from one start URL."""

    start_url: str
    pages: int = 0
    repeats: int = 0
    keys: set[str] = field(default_factory=set)


class ListSpider(SiteSpider):
    listing: Listing

    async def start(self) -> AsyncIterator[Request]:
        assert self.site.listing
        self.listing = self.site.listing
        self._matched = False
        self._unmatched: list[str] = []
        for url in self.site.start_urls[: 1 if self.sample else None]:
            yield self._list_request(Chain(url), url, None)

    def _list_request(self, chain: Chain, url: str, cursor: str | None) -> Request:
        values = {"page": self.listing.first_page + chain.pages * self.listing.page_step, "next": cursor}
        options: dict[str, Any] = {}
        if self.listing.post_json is not None:
            options = _post(json.dumps(fill(self.listing.post_json, values), default=str), "application/json")
        elif self.listing.post_form is not None:
            form = fill(self.listing.post_form, values | {"next": cursor or ""})
            options = _post(urlencode(form, doseq=True), "application/x-www-form-urlencoded")
        return self.request(
            fill_url(url, values),
            callback=self.parse_list,
            errback=self.list_failed,
            cb_kwargs={"chain": chain},
            **options,
        )

    def _uses(self, name: str, chain: Chain) -> bool:
        sent = [chain.start_url, self.listing.post_json, self.listing.post_form]
        return fill(sent, {name: "?"}) != sent

    async def parse_list(self, response: Response, chain: Chain) -> list[Request]:
        page = self.read(response, self.listing.embedded)
        chain.pages += 1
        if self.stopped or (chain.pages > 1 and response.status in GONE) or not self.list_answered(page):
            return []
        links = links_in(self.listing, page) if self.listing.link else None
        postings = None if self.listing.link else postings_in(self.site, self.listing, page)
        if not (found := links or postings):
            self._nothing_listed(page, chain, is_empty=[] in (links, postings))
            return []
        self._matched = True
        following = self._following(page, chain, {one.key for one in found})
        if self.sample:
            after = shown(following[0].url) if following else "none"
            log.info("%s lists %d postings. Next page: %s", shown(page.url), len(found), after)
            following, links = [], links and links[:1]
        if postings:
            await self._take_listed(page, postings)
        return following + await self.requests_for(links or [])

    def _nothing_listed(self, page: Page, chain: Chain, is_empty: bool) -> None:
        """The end of a list, a board with no vacancies, a block, or selectors that no longer match."""
        if self.is_block(page):
            return
        if is_empty or phrase_in(page.visible_text, "empty"):
            self._matched = True
        elif chain.pages == 1:
            self._unmatched.append(shown(page.url))
        elif self._reads_json() and (page.data is None or reports_failure(page.data)):
            self.tally.list_problem(shown(page.url), "the reply does not hold the JSON that earlier pages did")

    def _reads_json(self) -> bool:
        return (self.listing.items or self.listing.link[0]).kind == "jmespath"

    def _following(self, page: Page, chain: Chain, keys: set[str]) -> list[Request]:
        chain.repeats = chain.repeats + 1 if keys <= chain.keys else 0
        chain.keys |= keys
        url, cursor = chain.start_url, None
        if self.listing.next:
            if not (cursor := first_text(self.listing.next, page)):
                return []
            if not (self._uses("next", chain) or self._uses("page", chain)):
                url = page.resolve(cursor) or ""
        elif not self._uses("page", chain):
            return []
        if not url or chain.repeats >= REPEATS:
            return []
        if chain.pages >= self.site.max_pages:
            log.info("Stopped at page %d of %s, as max_pages says.", chain.pages, shown(page.url))
            return []
        return [self._list_request(chain, url, cursor)]

    async def _take_listed(self, page: Page, postings: list[Posting]) -> None:
        wanted = await self.unknown(posting.key for posting in postings)
        new = list({posting.key: posting for posting in postings if posting.key in wanted}.values())
        await self.keep(page, new)
        if whole := [posting for posting in postings if posting.whole]:
            # Known postings too show that the selectors match.
            self.tally.read += sum(posting.key not in wanted for posting in whole)
            await self.release()
        else:
            for posting in postings:
                self.tally.problem("unmatched", posting.key, shown(page.url), "an item has no title or no text")

    def check(self) -> None:
        if self._unmatched and not self._matched:
            raise SkilltideError(f"The list selectors of {self.name} match nothing.", *self._unmatched[:3], MEND)
        for url in self._unmatched:
            log.warning("%s lists no postings.", url)
        super().check()


def _post(body: str, content_type: str) -> dict[str, Any]:
    return {"method": "POST", "body": body, "headers": {"Content-Type": content_type}}
