"""CSS, XPath and JMESPath selectors, compiled once."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import jmespath
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from lxml import etree
from parsel import css2xpath

from skilltide_core.errors import SkilltideError
from skilltide_core.postings.fields.markup import plain_text

KINDS = ("css", "xpath", "jmespath", "constant")
_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}


class Scope(Protocol):
    """What selectors search: a page, or one item of a list."""

    @property
    def html(self) -> Any: ...

    @property
    def data(self) -> Any: ...


@dataclass(frozen=True)
class Item:
    html: Any = None
    data: Any = None


class Selector:
    """Raises `ValueError` for an expression that is not valid."""

    def __init__(self, kind: str, expression: str, regex: str | None = None, template: str | None = None) -> None:
        self.kind, self.expression, self._template = kind, expression, template
        try:
            self._regex = re.compile(regex) if regex else None
            self._compiled = _compile(kind, expression)
        except (SelectorError, etree.XPathError, JMESPathError, re.error) as error:
            raise ValueError(" ".join(str(error).split())) from None

    def _search(self, scope: Scope) -> Any:
        try:
            return self._compiled(scope)
        except (etree.XPathError, JMESPathError, re.error) as error:  # In a filter, which only real pages reach.
            raise SkilltideError(f"The selector {self.expression} is not valid: {error}") from None

    def items(self, scope: Scope) -> list[Item] | None:
        """None if the JSON has no such list. An empty one may be a board with no vacancies."""
        found = self._search(scope)
        if self.kind != "jmespath":
            return [Item(html=element) for element in _flat(found) if etree.iselement(element)] or None
        return [Item(data=data) for data in found] if isinstance(found, list) else None

    def texts(self, scope: Scope, *, links: bool = False) -> list[str]:
        texts = [text for found in _flat(self._search(scope)) if (text := _text(found, links).strip())]
        if self._regex:
            matches = filter(None, map(self._regex.search, texts))
            texts = [text for match in matches if (text := match[match.lastindex or 0])]
        return [self._template.replace("{value}", text) for text in texts] if self._template else texts


def _compile(kind: str, expression: str) -> Callable[[Scope], Any]:
    if kind == "constant":
        return lambda _: expression
    if kind == "jmespath":
        query = jmespath.compile(expression)

        def search(scope: Scope) -> Any:
            try:
                return query.search(scope.data)
            except jmespath.exceptions.JMESPathTypeError:  # Such as join() of a value that this posting lacks.
                return None

        search(Item())  # Unknown functions show only when a query runs.
        return search
    source = css2xpath(expression) if kind == "css" else expression
    path = etree.XPath(source, namespaces=_NAMESPACES, smart_strings=False)
    path(etree.Element("html"))
    return lambda scope: path(scope.html)


def _flat(found: Any) -> Iterator[Any]:
    if isinstance(found, list):
        for inner in found:
            yield from _flat(inner)
    elif found is not None and not isinstance(found, bool | dict):
        yield found


def _text(found: Any, links: bool) -> str:
    if not etree.iselement(found):
        return str(int(found) if isinstance(found, float) and found.is_integer() else found)
    if links and (href := found.get("href")):
        return href
    if len(found) == 0:
        return found.text or ""
    return plain_text(etree.tostring(found, method="html", encoding="unicode", with_tail=False))
