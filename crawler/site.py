"""What a site definition says, and the addresses that it allows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import quote, urlsplit

from crawler.selectors import Selector
from skilltide_core.postings.columns import TEXT_FIELDS

FIELDS = (
    *("url", "source", "id", "title", *TEXT_FIELDS, "posted_on", "category", "headcount", "education", "experience"),
    *("salary", "benefits", "city", "company", "company_location", "industry", "job_type"),
)
PLACEHOLDER = re.compile(r"\{(\w+)\}")

#: For each field, selectors to try in turn.
Fields = Mapping[str, list[Selector]]


@dataclass(frozen=True)
class Listing:
    items: Selector | None
    link: list[Selector]
    next: list[Selector]
    fields: Fields
    embedded: str | None
    post_json: Any
    post_form: Mapping[str, Any] | None
    first_page: int
    page_step: int


@dataclass(frozen=True)
class Site:
    name: str
    start_urls: list[str]
    hosts: list[str]
    #: None for a site whose postings are found through its sitemap and links.
    listing: Listing | None
    fields: Fields
    embedded: str | None
    encoding: str | None
    headers: Mapping[str, str]
    max_pages: int
    keep_pages_days: int
    settings: Mapping[str, Any]

    @cached_property
    def start_hosts(self) -> frozenset[str]:
        return frozenset(host_of(url).removeprefix("www.") for url in self.start_urls)

    def owns(self, url: str) -> bool:
        """The start URLs' hosts with or without `www.`, and those in `hosts` with their subdomains."""
        host = host_of(url)
        return host.removeprefix("www.") in self.start_hosts or any(
            host == named or host.endswith(f".{named}") for named in self.hosts
        )


@lru_cache(maxsize=256)
def host_of(url: str) -> str:
    """With its port, unless that is the web's usual one. Empty for what is no web address."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "\\" in parts.netloc:
            return ""
        host = parts.hostname.encode("idna").decode()
        return host if parts.port in (None, 80, 443) else f"{host}:{parts.port}"
    except ValueError:
        return ""


def fill_url(url: str, values: Mapping[str, Any]) -> str:
    return fill(url, {name: quote("" if value is None else str(value), safe="") for name, value in values.items()})


def fill(template: Any, values: Mapping[str, Any]) -> Any:
    """Puts values in place of `{name}`, at any depth. A placeholder that stands alone keeps its value's type."""
    if isinstance(template, str):
        if (alone := PLACEHOLDER.fullmatch(template)) and alone[1] in values:
            return values[alone[1]]
        return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)
    if isinstance(template, dict):
        if list(template.values()) == [None] and (name := next(iter(template))) in values:
            return values[name]  # YAML reads an unquoted {page} as a mapping.
        return {key: fill(inner, values) for key, inner in template.items()}
    return [fill(inner, values) for inner in template] if isinstance(template, list) else template
