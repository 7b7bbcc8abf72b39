"""What makes two rows the same posting: the canonical URL, else board, employer and id, else the row itself."""

import re
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

import orjson
import xxhash

from skilltide_core.data_tables import read_rows
from skilltide_core.postings.wildcards import wildcards

MAX_URL = 8192
_WITHOUT_SCHEME = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?/", re.IGNORECASE)
_PLAIN = re.compile(r"[\w/.~=-]*", re.ASCII)
_RESERVED_ESCAPE = re.compile(r"(%(?:2[356BFbf]|3[DFdf]))")
_DIGIT = re.compile(r"\d")
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_ROUTE = re.compile(r"[/=]|\d{3}|(?:job|position|post)\D?\d", re.IGNORECASE)
_SHARED_PAGE = re.compile(
    r"/(?:(?:index|default|home)\.\w+|jobs?|careers?|zhaopin|positions?|join(?:-?us)?)?/?$"
    r"|.*/(?:gongsir?|compan(?:y|ies)|com|corp|cmp)/[^/?]*/?$"
    r"|/(?:[^/]+/co\d+\.html|jobs/list_.*|web/geek/jobs?(?:\?.*)?)$"
    r"|.*/(?:search\w*|sou|list|job_?list)(?:\.\w+)?/?(?:\?(?!.*(?:id|jk|code|no)=).*)?$"
    r"|[^?]*\?(?!.*(?:id|jk)=)(?:.*&)?(?:keywords?|kw|key|query|q|wd|page|pageno|pageindex|curpage)=",
    re.IGNORECASE,
)
#: What a scraper builds when a job's id is missing.
_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:null|none|undefined|nan)(?:\.s?html?)?$|[?&]\w{0,12}id=(?:0|-1|null|none|undefined|nan|)$",
    re.IGNORECASE,
)
_SHARED_HOSTS = ("search.", "sou.", "company.")
#: Excel keeps 15 digits of a number and shows fewer, and programs write 0 or -1 for none.
_MANGLED = re.compile(r"\d(?:[.,]\d+)?e\+?\d\d|\d{15}0{3,}|0+|-1", re.IGNORECASE)


def digest(*parts: object) -> str:
    """128 bits, in hex."""
    return xxhash.xxh3_128_hexdigest(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS))


def canonical_url(url: str) -> str | None:
    """One spelling for all the addresses of a page, or None if `url` is no web address.

    It is https, and has no credentials, default port, tracking parameters or fragment other than a route.
    """
    url = url.strip().replace("&amp;", "&")
    if len(url) > MAX_URL:
        return None
    try:
        parts = urlsplit(f"//{url}" if _WITHOUT_SCHEME.match(url) else url)
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https", "") or not host or " " in host:
        return None
    host = f"[{host}]" if ":" in host else host
    path = _escaped(_SESSION.sub("", parts.path)) or "/"
    page = f"{host}{path}".lower()
    route, _, route_query = parts.fragment.partition("?")
    if route.startswith(":~:") or not _ROUTE.search(route) or _is_ignored("#", page):
        fragment = ""
    elif "=" in route:
        fragment = _query(route, page)
    else:
        fragment = _escaped(route) + _after("?", _query(route_query, page))
    authority = host if port in (None, 80, 443) else f"{host}:{port}"
    query = _after("?", _query(parts.query, page))
    return f"https://{authority}{path}{query}{_after('#', '' if fragment == '/' else fragment)}"


def url_host(canonical: str) -> str:
    return canonical.split("/", 3)[2]


@lru_cache(maxsize=16)
def url_key(canonical: str) -> str | None:
    """What identifies the job at a canonical URL. None for a page that many jobs share, such as a search."""
    _, _, host, rest = canonical.split("/", 3)
    if _SHARED_PAGE.match(f"/{rest}") or (host.startswith(_SHARED_HOSTS) and "job" not in rest.lower()):
        return None
    if _PLACEHOLDER.search(rest) and "&" not in rest:
        return None
    return f"{host.removeprefix('www.')}/{rest.rstrip('/')}"


def is_mangled_id(typed: str) -> bool:
    """Whether other jobs may have been given the same id by accident: `1.97E+18`."""
    return bool(_MANGLED.fullmatch(typed))


def _after(mark: str, text: str) -> str:
    return f"{mark}{text}" if text else ""


def _escaped(text: str) -> str:
    """One spelling of percent escapes. Those that would change the meaning if they were undone stay."""
    if _PLAIN.fullmatch(text):
        return text
    return "".join(
        part.upper() if index % 2 else quote(unquote_to_bytes(part.encode(errors="replace")), safe="/:@!$&'()*+,;=?")
        for index, part in enumerate(_RESERVED_ESCAPE.split(text))
    )


def _query(query: str, page: str) -> str:
    pairs = (pair for pair in query.split("&") if pair)
    kept = [pair for pair in pairs if not _is_ignored(pair.partition("=")[0], page)]
    others = [pair for pair in kept if not pair.lower().startswith("ref=")]
    # `ref` is usually the referrer, but where nothing else has a number, a numbered one is the job's reference.
    if _DIGIT.search("".join([page.partition("/")[2], *others])) or not _DIGIT.search("".join(kept)):
        kept = others
    return "&".join(sorted(map(_escaped, kept)))


def _is_ignored(parameter: str, page: str) -> bool:
    return any(_is_among(page, pages) for pages in _pages_that_ignore(parameter))


@lru_cache(maxsize=64)
def _is_among(page: str, pages: re.Pattern[str]) -> bool:
    return bool(pages.match(page))


@lru_cache(maxsize=4096)
def _pages_that_ignore(parameter: str) -> list[re.Pattern[str]]:
    return [pages for pages, ignored in _ignored_parameters() if ignored.match(unquote(parameter).lower())]


@cache
def _ignored_parameters() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    rows = read_rows(Path(__file__).parent / "data" / "url_parameters.csv")
    return [(wildcards(row["pages"].split()), wildcards(row["ignored"].split())) for row in rows]
