"""Applies a site's selectors to its saved pages, without fetching anything."""

import zlib
from contextlib import closing
from dataclasses import replace
from itertools import islice

from scrapy.http import TextResponse

from crawler.extraction import Posting, posting_on, postings_declared, postings_in
from crawler.page import Page
from crawler.schema_org import job_postings
from crawler.site import Site
from crawler.tally import CrawlSummary
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.mongo.layout import Document
from skilltide_core.postings.mongo.store import MongoStore

BATCH_PAGES = 200


def reparse(site: Site, uri: str) -> CrawlSummary:
    """A posting whose page now yields no title or no text is left as it is."""
    pages = read = changed = failed = 0
    with closing(MongoStore(uri)) as store:
        saved_pages = store.pages(site.name)
        while batch := list(islice(saved_pages, BATCH_PAGES)):
            found = [(saved, _read_again(site, saved)) for saved in batch]
            documents = [one.document(site, saved["crawled_at"]) for saved, postings in found for one in postings]
            changed += store.mend(documents)
            pages, read = pages + len(batch), read + len(documents)
            failed += sum(not postings for _, postings in found)
    if not pages:
        raise SkilltideError(
            f"{store.name} has no saved pages of {site.name}.", "Pages are kept for keep_pages_days after their crawl."
        )
    if not read:
        raise SkilltideError(
            f"The selectors of {site.name} match none of its {pages:,} saved pages.", "Nothing was changed."
        )
    return CrawlSummary(stored=changed, known=read - changed, pages=pages, failed=failed)


def _read_again(site: Site, saved: Document) -> list[Posting]:
    response = TextResponse(saved["url"], body=zlib.decompress(saved["body"]), encoding=saved["encoding"])
    if saved["listed"] is not None:
        posting = posting_on(site, Page(response, site.encoding, site.embedded), saved["listed"])
        return [replace(posting, key=saved["postings"][0])] if posting and posting.whole else []
    page = Page(response, site.encoding, site.listing.embedded if site.listing else None)
    listed = (
        postings_in(site, site.listing, page) if site.listing else postings_declared(site, page, job_postings(page))
    )
    # A list also shows postings that were stored from another night's list, and are mended from that one.
    own = set(saved["postings"])
    return [posting for posting in listed or [] if posting.whole and posting.key in own]
