"""`skilltide crawl`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import orjson
from typer import Argument, Option

from skilltide_core.errors import SkilltideError


def crawl(
    site: Annotated[str, Argument(help="A YAML file, or zhaopin, 51job, liepin, greenhouse or lever.")],
    mongo: Annotated[str | None, Option(metavar="URI", help="Store in mongodb://HOST/DATABASE[.COLLECTION].")] = None,
    output: Annotated[str | None, Option(metavar="FILE.jsonl", help="Append to a file instead.")] = None,
    variables: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set one of the site's variables. Repeatable.")
    ] = None,
    start_url: Annotated[
        list[str] | None, Option(metavar="URL", help="Start here instead of at the site's start_urls. Repeatable.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print what one page yields, and store nothing.")] = False,
    reparse: Annotated[
        bool, Option("--reparse", help="Fetch nothing: apply the selectors to the pages saved in MongoDB.")
    ] = False,
    state: Annotated[
        Path | None, Option(metavar="DIR", help="Where the Bloom filter is kept.", show_default="your cache folder")
    ] = None,
) -> None:
    """Fetch a job board's new postings into MongoDB or a JSON Lines file."""
    from skilltide import crawling

    if not all("=" in pair for pair in variables or ()):
        raise SkilltideError("--set takes NAME=VALUE.")
    values = dict(pair.split("=", 1) for pair in variables or ())
    if dry_run and reparse:
        raise SkilltideError("Give --dry-run or --reparse, not both.")
    if dry_run:
        for document in crawling.preview_crawl(site, variables=values, start_urls=start_url or ()):
            sys.stdout.buffer.write(orjson.dumps(document) + b"\n")
        return
    summary = crawling.crawl(
        site, mongo=mongo, output=output, variables=values, start_urls=start_url or (), state=state, reparse=reparse
    )
    logging.getLogger("skilltide").info("%s", summary)
