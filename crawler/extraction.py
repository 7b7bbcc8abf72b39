"""From a page to postings: their values, their keys, and whether the selectors found enough."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from crawler.page import Page
from crawler.schema_org import job_postings
from crawler.selectors import Scope, Selector
from crawler.site import FIELDS, Fields, Listing, Site
from skilltide_core.postings.columns import TEXT_FIELDS
from skilltide_core.postings.fields.markup import plain_text
from skilltide_core.postings.fields.text import clean_text
from skilltide_core.postings.identity import canonical_url, digest, url_key
from skilltide_core.postings.limits import MAX_CELL
from skilltide_core.postings.mongo.layout import Document

#: What joins the matches of a field that can have several. Any other field takes its first match.
_JOINERS = dict.fromkeys(TEXT_FIELDS, "\n") | dict.fromkeys(("benefits", "city", "industry", "category"), ",")
_NEEDED = ({"title"}, set(TEXT_FIELDS))

Values = dict[str, str]


@dataclass(frozen=True)
class Posting:
    key: str
    values: Values
    #: False if it lacks the title or the text that the definition leads one to expect.
    whole: bool

    def document(self, site: Site, crawled_at: datetime) -> Document:
        values = {"source": site.name} | self.values
        return {"_id": self.key, **{name: values[name] for name in FIELDS if name in values}, "crawled_at": crawled_at}


@dataclass(frozen=True)
class Link:
    """A page to fetch, with what the list has already said about its posting."""

    url: str
    key: str
    listed: Values


@lru_cache(maxsize=1024)
def address_key(url: str) -> str | None:
    """The same for every spelling of an address, with or without tracking parameters."""
    canonical = _canonical(url)
    return canonical and (url_key(canonical) or canonical)


def is_shared(url: str) -> bool:
    """Whether it is the address of a home, search or company page, which identifies no posting."""
    canonical = _canonical(url)
    return not (canonical and url_key(canonical))


_canonical = lru_cache(maxsize=1024)(canonical_url)


def first_text(selectors: Iterable[Selector], scope: Scope) -> str | None:
    return next((texts[0] for selector in selectors if (texts := selector.texts(scope, links=True))), None)


def links_in(listing: Listing, page: Page) -> list[Link] | None:
    """The postings that a list links to. None if the selectors match nothing."""
    if listing.items is None:
        texts = next((texts for selector in listing.link if (texts := selector.texts(page, links=True))), [])
        if not texts and not any(selector.items(page) == [] for selector in listing.link):
            return None
        found: list[tuple[str | None, Values]] = [(text, {}) for text in texts]
    elif (items := listing.items.items(page)) is None:
        return None
    else:
        found = [(first_text(listing.link, item), _values(listing.fields, item, page)) for item in items]
    links = [link for text, listed in found if text and (link := link_to(text, page, listed))]
    return links if links or not found else None


def link_to(text: str, page: Page, listed: Values | None = None) -> Link | None:
    url = page.resolve(text.strip())
    key = url and address_key(url)
    return Link(url, key, listed or {}) if url and key else None


def postings_in(site: Site, listing: Listing, page: Page) -> list[Posting] | None:
    """The postings of a list that holds them whole. None if the selectors match nothing."""
    if listing.items is None or (items := listing.items.items(page)) is None:
        return None
    found = [_values(listing.fields, item, page) for item in items]
    return _several(site, page, found, listing.fields) or (None if found else [])


def postings_declared(site: Site, page: Page, jobs: list[Values]) -> list[Posting]:
    """The postings of a page that has schema.org data for several."""
    return _several(site, page, [_cleaned(job, page) for job in jobs], {})


def _several(site: Site, page: Page, found: list[Values], fields: Fields) -> list[Posting]:
    # An address that is the page's own, or that different postings share, identifies none of them.
    users = defaultdict(set)
    for values in found:
        users[values.get("url")].add(values.get("id") or values.get("title"))
    postings = []
    for values in found:
        url = values.get("url")
        if url and (len(users[url]) > 1 or is_shared(url) or address_key(url) == address_key(page.url)):
            del values["url"]
        selected = values.keys() - _constants(fields)
        whole = all(group & selected for group in _NEEDED if not fields or group & fields.keys())
        if posting := _posting(_key(site, values), values, whole, selected):
            postings.append(posting)
    return postings


def _key(site: Site, values: Values) -> str:
    if key := "url" in values and address_key(values["url"]):
        return key
    # Not the date or the pay: `3天前` changes every night, and the posting is still the same one.
    names = ("company", "id") if "id" in values else ("company", "title", "city", *TEXT_FIELDS)
    return digest(site.name, *map(values.get, names))


def posting_on(site: Site, page: Page, listed: Values, jobs: list[Values] | None = None) -> Posting | None:
    """The posting that a page is about. Selectors come first, then the list, then the page's schema.org data."""
    jobs = job_postings(page) if jobs is None else jobs
    declared = _cleaned(jobs[0] if len(jobs) == 1 else own_job(page, jobs) or {}, page)
    selected = _values(site.fields, page, page)
    url = declared.pop("url", "")
    # Templates often declare one address for every job. It is believed where the job's id ties it to this page.
    number = declared.get("id", "")
    believed = re.search(r"\d{3}", number) and number in url and number in page.url
    values = declared | listed | selected
    if "url" not in values or is_shared(values["url"]):
        values["url"] = url if believed else tidy_url(page.url) or page.url
    found = (declared.keys() | selected.keys()) - _constants(site.fields)
    named = site.fields.keys() - _constants(site.fields)
    whole = bool(found) and all(
        group & found if group & named else group & values.keys() or (named and not declared) for group in _NEEDED
    )
    return _posting(address_key(values["url"]) or page.url, values, whole, found)


def own_job(page: Page, jobs: list[Values]) -> Values | None:
    """Of a page's JobPostings, the one that the page is about, as opposed to those that it lists or recommends."""
    here = address_key(page.url)
    addresses = [job.get("url") and (url := page.resolve(job["url"])) and address_key(url) for job in jobs]
    if addresses.count(here) == 1:
        return jobs[addresses.index(here)]
    heading = page.title + "".join(page.html.xpath("//h1//text()")) if jobs else ""
    named = [job for job in jobs if "title" in job and plain_text(job["title"]) in heading]
    return max(named, key=lambda job: len(job["title"]), default=None)


def _posting(key: str, values: Values, whole: bool, found: set[str]) -> Posting | None:
    # One match alone, such as an <h1>, is what any page would give.
    plausible = whole or (len(found - {"url"}) >= 2 and any(group & found for group in _NEEDED))
    return Posting(key, values, whole) if plausible and sum(map(len, values.values())) <= MAX_CELL else None


def _constants(fields: Fields) -> set[str]:
    return {name for name, selectors in fields.items() if any(selector.kind == "constant" for selector in selectors)}


def _values(fields: Fields, scope: Scope, page: Page) -> Values:
    typed = {}
    for name, selectors in fields.items():
        for selector in selectors:
            if texts := selector.texts(scope, links=name == "url"):
                typed[name] = _JOINERS[name].join(texts) if name in _JOINERS else texts[0]
                break
    return _cleaned(typed, page)


def _cleaned(typed: Mapping[str, str], page: Page) -> Values:
    """Plain text with contact details masked. An address or id may look like a phone number, and is left alone."""
    values = {}
    for name, text in typed.items():
        if name == "url":
            value = (url := page.resolve(text.strip())) and tidy_url(url)
        elif name == "id":
            value = plain_text(text)
        else:
            value = clean_text(text)
        if value:
            values[name] = value
    return values


def tidy_url(url: str) -> str | None:
    """Canonical, but still http if the board is."""
    canonical = _canonical(url)
    return canonical and ("http" + canonical.removeprefix("https") if url.lower().startswith("http:") else canonical)
