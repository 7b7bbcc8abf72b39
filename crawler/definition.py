"""Reads a site's YAML file and says exactly what is wrong with it."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from w3lib.encoding import resolve_encoding

from crawler.scrapy_settings import FIXED, KNOWN
from crawler.selectors import KINDS, Selector
from crawler.site import FIELDS, PLACEHOLDER, Fields, Listing, Site, fill, fill_url, host_of
from skilltide_core.errors import SkilltideError

SHIPPED = Path(__file__).parent / "sites"
_SITE_KEYS = (
    *("name", "start_urls", "variables", "hosts", "list", "posting"),
    *("encoding", "headers", "max_pages", "keep_pages_days", "settings"),
)
_LIST_KEYS = ("items", "link", "next", "fields", "embedded", "post_json", "post_form", "first_page", "page_step")
_TYPES = {str: "text", int: "a whole number", dict: "a mapping of names to values"}
_SELECTOR_FORM = "Write it as {css: ...}, {xpath: ...}, {jmespath: ...} or {constant: ...}."


def load_site(
    name_or_file: str | Path, variables: Mapping[str, str] | None = None, start_urls: Collection[str] = ()
) -> Site:
    """A YAML file or a shipped definition. `variables` and `start_urls` take the place of its own."""
    shipped = {file.stem: file for file in SHIPPED.glob("*.yaml")}
    file = Path(name_or_file) if Path(name_or_file).is_file() else shipped.get(str(name_or_file))
    if file is None:
        raise SkilltideError(
            f"There is no site file {name_or_file}.", f"Give a YAML file, or one of: {', '.join(sorted(shipped))}"
        )
    try:
        definition = yaml.safe_load(file.read_bytes())
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else str(error).splitlines()[0]
        raise SkilltideError(
            f"{file.name} is not valid YAML: {cause}",
            "Save it as UTF-8, and quote selectors and URLs that hold [ ] { } , # or :",
        ) from None
    try:
        return _site(_mapping(definition, "the file", _SITE_KEYS), variables or {}, start_urls)
    except SkilltideError as error:
        raise SkilltideError(f"{file.name}: {error.args[0]}", *error.args[1:]) from None


def _site(top: dict[str, Any], given: Mapping[str, str], start_urls: Collection[str]) -> Site:
    if top.get("name") in (None, ""):
        raise SkilltideError("name is missing.", "It becomes the source of the site's postings.")
    variables = _variables(_typed(top, "variables", dict, {}), given)
    urls = [fill_url(url, variables) for url in list(start_urls) or _texts(top, "start_urls")]
    top = top | fill({key: top.get(key) for key in ("list", "posting", "headers")}, variables)
    posting = _mapping(top["posting"] or {}, "posting", ("fields", "embedded"))
    site = Site(
        name=str(top["name"]),
        start_urls=urls,
        hosts=[_host(host) for host in _texts(top, "hosts")],
        listing=None if top["list"] is None else _listing(_mapping(top["list"], "list", _LIST_KEYS)),
        fields=_fields(posting.get("fields"), "posting.fields"),
        embedded=_typed(posting, "embedded", str, None),
        encoding=_typed(top, "encoding", str, None),
        headers={str(name): str(value) for name, value in _typed(top, "headers", dict, {}).items()},
        max_pages=_number(top, "max_pages", 10_000, least=1),
        keep_pages_days=_number(top, "keep_pages_days", 30, least=0),
        settings=_settings(_typed(top, "settings", dict, {})),
    )
    _check_start_urls(site)
    if site.encoding and not resolve_encoding(site.encoding):
        raise SkilltideError(f"encoding {site.encoding} is not known.", "Use a name such as utf-8, gbk or big5.")
    if site.listing and not site.listing.link and posting:
        raise SkilltideError("posting is never used, because list has no link to the postings' pages.")
    return site


def _variables(defaults: dict[str, Any], given: Mapping[str, str]) -> dict[str, Any]:
    variables = dict(defaults)
    for name, text in _mapping(dict(given), "--set", defaults).items():
        is_number = type(defaults[name]) is int and re.fullmatch("0|[1-9][0-9]*", str(text))
        variables[name] = int(text) if is_number else text  # In a JSON body, a number stays one.
    for name, value in variables.items():
        if value is None:
            raise SkilltideError(f"the variable {name} has no value.", f"Give it one with --set {name}=VALUE.")
    return variables


def _check_start_urls(site: Site) -> None:
    if not site.start_urls:
        raise SkilltideError("start_urls is missing.")
    for number, url in enumerate(site.start_urls, 1):
        if not host_of(url):
            raise SkilltideError(f"start URL {number} is not an http:// or https:// address.")
        for name in PLACEHOLDER.findall(url):
            if name not in ("page", "next"):
                raise SkilltideError(f"start URL {number} has {{{name}}}, which is not under variables.")
            if not site.listing or (name == "next" and not site.listing.next):
                raise SkilltideError(
                    f"start URL {number} has {{{name}}}, which needs list{'.next' * (name == 'next')}."
                )


def _listing(section: dict[str, Any]) -> Listing:
    items = _selector(section["items"], "list.items") if "items" in section else None
    listing = Listing(
        items=items,
        link=_selectors(section.get("link"), "list.link"),
        next=_selectors(section.get("next"), "list.next"),
        fields=_fields(section.get("fields"), "list.fields"),
        embedded=_typed(section, "embedded", str, None),
        post_json=section.get("post_json"),
        post_form=_typed(section, "post_form", dict, None),
        first_page=_number(section, "first_page", 1, least=0),
        page_step=_number(section, "page_step", 1, least=1),
    )
    if not listing.link and not (items and "title" in listing.fields):
        raise SkilltideError(
            "list says neither where the postings are nor what they hold.",
            "Give it link, or, if the list has whole postings, items and fields with a title.",
        )
    if listing.fields and not items:
        raise SkilltideError("list.fields needs list.items, to tell one posting from the next.")
    if listing.post_json is not None and listing.post_form is not None:
        raise SkilltideError("list has both post_json and post_form.")
    if items:
        _check_within(items, {"link": listing.link, **listing.fields})
    return listing


def _check_within(items: Selector, fields: Fields) -> None:
    for name, selectors in fields.items():
        for selector in selectors:
            if selector.kind != "constant" and (selector.kind == "jmespath") != (items.kind == "jmespath"):
                raise SkilltideError(f"{name} uses {selector.kind}, which cannot search items found by {items.kind}.")
            absolute = selector.kind == "xpath" and selector.expression.startswith("/")
            if absolute and name in ("link", "url", "id", "title"):
                raise SkilltideError(
                    f"{name} searches the whole page, so every item would get the same one.",
                    f"Start it with a dot: .{selector.expression}",
                )


def _fields(section: Any, where: str) -> Fields:
    return {name: _selectors(spec, f"{where}.{name}") for name, spec in _mapping(section or {}, where, FIELDS).items()}


def _selectors(spec: Any, where: str) -> list[Selector]:
    return [] if spec is None else [_selector(one, where) for one in (spec if isinstance(spec, list) else [spec])]


def _selector(spec: Any, where: str) -> Selector:
    if not isinstance(spec, dict):
        raise SkilltideError(f"{where} is not a selector.", _SELECTOR_FORM)
    kinds = [key for key in _mapping(spec, where, (*KINDS, "regex", "template")) if key in KINDS]
    if len(kinds) != 1 or not isinstance(spec[kinds[0]], str | int | float):
        raise SkilltideError(f"{where} must have exactly one selector, as text.", _SELECTOR_FORM)
    template = _typed(spec, "template", str, None)
    if template and "{value}" not in template:
        raise SkilltideError(f"{where} has a template without {{value}}.")
    try:
        return Selector(kinds[0], str(spec[kinds[0]]), _typed(spec, "regex", str, None), template)
    except ValueError as error:
        raise SkilltideError(f"{where} is not a valid selector: {error}") from None


def _settings(settings: dict[str, Any]) -> dict[str, Any]:
    for name, value in settings.items():
        if name in FIXED and value != FIXED[name]:
            raise SkilltideError(f"settings.{name} cannot be changed.")
        if type(KNOWN.get(name)) in (int, float) and not re.fullmatch(r"-?\d+(\.\d+)?|True|False", str(value)):
            raise SkilltideError(f"settings.{name} must be a number.")
        # A name like none of Scrapy's may be an extension's.
        if name not in KNOWN and (close := get_close_matches(str(name).upper(), list(KNOWN), 1, 0.85)):
            raise SkilltideError(f"settings has an unknown key: {name}.", f"Did you mean {close[0]}?")
    return settings


def _host(text: str) -> str:
    if not re.fullmatch(r"[^/@*\s]+", text) or not (host := host_of(f"https://{text}")):
        raise SkilltideError(f"hosts has {text}, which is not a host name.", "example.com covers its subdomains too.")
    return host


def _mapping(value: Any, where: str, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SkilltideError(f"{where} must be {_TYPES[dict]}.")
    for key in value:
        if key not in keys:
            guesses = [f"Did you mean {guess}?" for guess in get_close_matches(str(key), list(keys), 1)]
            raise SkilltideError(f"{where} has an unknown key: {key}.", *guesses, f"Keys: {', '.join(keys) or 'none'}")
    return value


def _typed(section: dict[str, Any], key: str, kind: type, default: Any) -> Any:
    if (value := section.get(key)) is None:
        return default
    if type(value) is not kind:
        raise SkilltideError(f"{key} must be {_TYPES[kind]}.")
    return value


def _number(section: dict[str, Any], key: str, default: int, least: int) -> int:
    if not least <= (number := _typed(section, key, int, default)) <= 1_000_000:
        raise SkilltideError(f"{key} must be from {least} to 1,000,000.")
    return number


def _texts(section: dict[str, Any], key: str) -> list[str]:
    value = section.get(key) or []
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise SkilltideError(f"{key} must be a list of text.", "Quote any that holds { } or a comma.")
    return texts
