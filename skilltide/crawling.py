"""Crawling a job board into MongoDB or a JSON Lines file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skilltide_core.errors import SkilltideError
from skilltide_core.settings import load_settings

if TYPE_CHECKING:
    from crawler.tally import CrawlSummary


def crawl(
    site: str | Path,
    *,
    mongo: str | None = None,
    output: str | Path | None = None,
    variables: Mapping[str, str] | None = None,
    start_urls: Sequence[str] = (),
    state: str | Path | None = None,
    reparse: bool = False,
) -> "CrawlSummary":
    """Stores the postings of `site` that are not stored yet.

    `site` is a YAML file or the name of a shipped one; `variables` and `start_urls` take the place of its own.
    Postings go to the file `output`, else to the URI `mongo`, else to that of the `mongo` setting. `state` is the
    folder for the Bloom filter. With `reparse` nothing is fetched, and the selectors are applied to the saved pages.

    Raises `SkilltideError` if the site blocks the crawl, its selectors no longer match, a list cannot be read or
    the store fails. What was stored until then stays, and the next crawl fetches the rest.
    """
    from crawler import crawls
    from crawler.definition import load_site
    from crawler.reparse import reparse as read_saved_pages

    if output is not None and "://" in str(output):
        raise SkilltideError("--output takes a file.", "Give a MongoDB URI with --mongo.")
    if output is not None and mongo is not None:
        raise SkilltideError("A crawl has one store.", "Give --mongo or --output, not both.")
    if output is not None and reparse:
        raise SkilltideError("Pages are saved only in MongoDB, so --reparse needs --mongo.")
    definition = load_site(site, variables, start_urls)
    folder = None if state is None else Path(state).expanduser()
    if output is not None:
        return crawls.crawl_to_file(definition, Path(output).expanduser(), folder)
    if (uri := load_settings(mongo=mongo).mongo) is None:
        raise SkilltideError("The crawl has nowhere to store postings.", "Give --output FILE.jsonl or --mongo URI.")
    return read_saved_pages(definition, uri) if reparse else crawls.crawl_to_mongo(definition, uri, folder)


def preview_crawl(
    site: str | Path, *, variables: Mapping[str, str] | None = None, start_urls: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """The documents that one page of `site` yields. Nothing is stored."""
    from crawler.crawls import sample
    from crawler.definition import load_site

    return sample(load_site(site, variables, start_urls))
