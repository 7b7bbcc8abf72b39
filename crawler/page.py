"""A fetched page, read as HTML or as JSON when a selector asks for one."""

import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

import json_repair
from lxml import etree
from parsel import Selector
from scrapy.http import Response, TextResponse
from w3lib.url import safe_url_string

MAX_REPAIRED = 2_000_000
_DECODER = json.JSONDecoder(strict=False)  # Boards leave raw line breaks in strings.
_OPENING = re.compile(r"[^{\[<]{0,200}([{\[])")
_STARTS_AS_JSON = re.compile(r"\s*[{\[]")
_VISIBLE = etree.XPath("//text()[not(parent::script or parent::style)]", smart_strings=False)
_UNDEFINED = re.compile(r'("(?:[^"\\]|\\.)*+"?)|\bundefined\b')


def lenient_json(text: str) -> Any:
    """The value that `text` starts with, mended if it is not valid JSON. None if there is none."""
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text.lstrip())[0]
    if len(text) <= MAX_REPAIRED:
        with suppress(ValueError, RecursionError):
            return json_repair.loads(text, skip_json_loads=True) or None
    return None


class Page:
    def __init__(self, response: Response, encoding: str | None = None, embedded: str | None = None) -> None:
        if encoding or not isinstance(response, TextResponse):
            response = TextResponse(response.url, headers=response.headers, body=response.body, encoding=encoding)
        self.response: TextResponse = response
        self.url, self.text = response.url, response.text
        self._embedded = embedded

    @cached_property
    def html(self) -> Any:
        root = Selector(text=self.text, type="html").root
        root.extend(list(root.itersiblings("html")))  # What follows a stray </html>, which CSS would not reach.
        return root

    @cached_property
    def is_json(self) -> bool:
        return bool(_STARTS_AS_JSON.match(self.text))

    @cached_property
    def data(self) -> Any:
        """The reply itself if it is JSON, else the JSON that follows the site's `embedded` mark."""
        if self.is_json:
            # A reply that is cut off is not mended: the rest of it would be lost without a word.
            with suppress(ValueError, RecursionError):
                return _DECODER.decode(self.text)
        elif self._embedded:
            for mark in re.finditer(re.escape(self._embedded), self.text):
                if opening := _OPENING.match(self.text, mark.end()):
                    end = self.text.find("</script", opening.end())
                    script = self.text[opening.start(1) : end if end > 0 else None]
                    if data := lenient_json(_UNDEFINED.sub(lambda found: found[1] or "null", script)):
                        return data
        return None

    @cached_property
    def title(self) -> str:
        return "" if self.is_json else " ".join((self.html.findtext(".//title") or "").split())

    @cached_property
    def visible_text(self) -> str:
        if self.is_json and self.data is not None:
            return json.dumps(self.data, ensure_ascii=False)
        return " ".join(" ".join(_VISIBLE(self.html)).split())

    def resolve(self, link: str) -> str | None:
        """The web address that a link on this page stands for."""
        with suppress(ValueError):
            url = link if link.startswith(("http://", "https://")) else self.response.urljoin(link)
            if url.lower().startswith(("http://", "https://")):
                return safe_url_string(url, self.response.encoding)  # A GBK site expects its queries in GBK.
        return None
