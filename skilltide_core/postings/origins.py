"""Where a posting comes from: its own page, and its board."""

import re
from collections.abc import Sequence

from skilltide_core.postings.fields.boards import board_name, find_board
from skilltide_core.postings.identity import canonical_url, url_host, url_key
from skilltide_core.postings.reading import Reading, filled
from skilltide_core.postings.rows import is_link
from skilltide_core.postings.values import SHORT, per_value, remembered, stored

_PATH = re.compile(r".*\.(?:csv|tsv|txt|xlsx?|jsonl?|dta|parquet|zip|gz)$|[A-Za-z]:\\|\.*/", re.IGNORECASE)

Column = list[str | None]


def take_origins(reading: Reading, given_source: str | None) -> tuple[Column, Column, Column]:
    """Each job's own URL, what identifies the job in it, and its board."""
    urls: Column = [None] * reading.size
    keys: Column = [None] * reading.size
    # A row's host may be only that of a search or a company's page.
    hosts = [""] * reading.size
    url_columns = reading.layout.fields.get("url", ())
    for index in (*url_columns, *reading.layout.texts):
        cells = reading.unused[index]
        for row, cell in filled(cells):
            if not urls[row] and (index in url_columns or is_link(cell)) and (url := canonical_url(cell)):
                hosts[row] = hosts[row] or url_host(url)
                if "url" not in reading.habits.shared_fields and (key := url_key(url)):
                    urls[row], keys[row], hosts[row], cells[row] = url, key, url_host(url), ""
    return urls, keys, _sources(reading, hosts, urls, given_source)


def _sources(reading: Reading, hosts: Sequence[str], urls: Column, given: str | None) -> Column:
    """The row's column; else a known board's host; else `--source`; else any host that has the job's own page."""
    named: Column = [None] * reading.size
    for _ in reading.columns("source"):
        boards = per_value(lambda cell: _named_board((stored(cell) or "")[:SHORT]), reading.take("source", named))
        named = [earlier or board for earlier, board in zip(named, boards, strict=True)]
    return [
        board or _named_board(host if _is_board(host) or (url and not given) else given or "")
        for board, host, url in zip(named, hosts, urls, strict=True)
    ]


@remembered
def _named_board(name: str) -> str | None:
    url = canonical_url(name)
    return None if not url and _PATH.match(name) else board_name(url_host(url) if url else name) or None


@remembered
def _is_board(host: str) -> bool:
    return find_board(host) is not None
