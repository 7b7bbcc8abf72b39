"""Recognises block pages, logins, expired postings and empty lists, by the phrases in `data/signs.yaml`."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from crawler.page import Page
from skilltide_core.folding import fold

#: A longer page has more to say than a notice, and may well mention a captcha in its login box.
SHORT_PAGE = 600
FEW_LINKS = 5
_TITLE_PARTS = re.compile(r" ?[-|_–—·] ?")


@cache
def _signs() -> dict[str, list[str]]:
    table = yaml.safe_load((Path(__file__).parent / "data" / "signs.yaml").read_text(encoding="utf-8"))
    return {kind: [fold(phrase) for phrase in phrases] for kind, phrases in table.items()}


def phrase_in(text: str, kind: str) -> str | None:
    folded = fold(text)
    return next((phrase for phrase in _signs()[kind] if phrase in folded), None)


def notice(page: Page, kind: str) -> str | None:
    """The phrase of that kind in the page's title, or in its text if it is short."""
    return phrase_in(page.visible_text if len(page.visible_text) <= SHORT_PAGE else page.title, kind)


def block_sign(page: Page) -> str | None:
    titles = [part for part in _TITLE_PARTS.split(fold(page.title)) if part in _signs()["blocked_titles"]]
    challenge = notice(page, "challenges")
    if challenge and len(page.html.xpath("//a[@href]")) > FEW_LINKS:
        challenge = None
    return notice(page, "blocked") or challenge or next(iter(titles), None)


def reports_failure(data: object) -> bool:
    """Whether an API's reply says, in any words, that it is not an answer."""
    return isinstance(data, dict) and any(data.get(flag) is False for flag in ("status", "success", "ok"))


def is_address_of(url: str, kind: str) -> bool:
    """Whether `url` looks like that of a `challenge` or a `login`."""
    parts = urlsplit(url.lower())
    segments = [] if re.search(r"\d", parts.path) else parts.path.split("/")  # Not /jobs/verification/1234.
    names = {piece.partition(".")[0] for piece in (parts.netloc, *segments)}
    return not names.isdisjoint(_signs()[f"{kind}_addresses"])
