"""Counts what became of each page, and judges from that whether the crawl worked."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from skilltide_core.errors import SkilltideError

#: How many pages in a row, of each kind, stop a crawl.
IN_A_ROW = {"refused": 3, "unmatched": 20, "failed": 50}
_SHOWN = 10
BLOCKED = "skilltide does not get round blocks. Crawl later and more slowly, or ask the site for access."
MEND = "Mend the selectors; --dry-run tries them on one page. The next crawl fetches those pages again."

log = logging.getLogger("skilltide")


@dataclass(frozen=True)
class CrawlSummary:
    """What a crawl did. Failed pages are fetched again by the next one."""

    #: Postings that this crawl stored or, when saved pages are read again, changed.
    stored: int
    #: Postings that were in the store already.
    known: int
    #: Replies read, lists included.
    pages: int
    #: Postings that have been taken down.
    expired: int = 0
    #: Pages that robots.txt forbids, or that are on another host.
    skipped: int = 0
    #: Pages that gave an error or no posting.
    failed: int = 0

    def __str__(self) -> str:
        others = {"expired": self.expired, "not allowed": self.skipped, "failed": self.failed}
        counts = {"stored": self.stored, "already known": self.known} | {n: c for n, c in others.items() if c}
        return f"Pages read: {self.pages:,}. Postings: {', '.join(f'{n:,} {name}' for name, n in counts.items())}."


class Tally:
    """`excused` are the pages that gave no posting in a crawl where others did.

    They are tried again but prove nothing, so that one odd page does not fail every night with nothing new.
    """

    def __init__(self, name: str, excused: Collection[str] = ()) -> None:
        self._name, self._excused = name, set(excused)
        self.pages = self.read = self.known = self.expired = self.skipped = self.failed = 0
        self.odd: set[str] = set()
        #: The fields for which some posting had a value.
        self.filled: set[str] = set()
        self._new: dict[str, list[str]] = {kind: [] for kind in (*IN_A_ROW, "list")}
        self._in_a_row = dict.fromkeys(IN_A_ROW, 0)
        self._last_skipped = ""

    def page_worked(self) -> None:
        self._in_a_row = dict.fromkeys(IN_A_ROW, 0)

    def skip(self, url: str, why: str) -> None:
        self.skipped += 1
        self._last_skipped = f"{url}: {why}"

    def problem(self, kind: str, key: str, url: str, why: str) -> None:
        """Raises once there have been too many in a row."""
        self.failed += 1
        if self.failed <= _SHOWN:
            log.warning("%s: %s", url, why)
        self.odd.add(key)
        if key not in self._excused:
            self._new[kind].append(f"{url}: {why}")
            self._in_a_row[kind] += 1
            if self._in_a_row[kind] >= IN_A_ROW[kind]:
                raise self._error(kind)

    def list_problem(self, url: str, why: str) -> None:
        self._new["list"].append(f"{url}: {why}")

    def check(self) -> None:
        """Raises if the crawl, having run to its end, did not do its job."""
        for kind in ("refused", "unmatched"):
            if len(self._new[kind]) > 2 * self.read:
                raise self._error(kind)
        if self._new["list"]:
            raise self._error("list")
        if not (self.read or self.known):
            if self._new["failed"]:
                raise self._error("failed")
            if self.skipped or self.expired:
                example = self._last_skipped or f"All {self.expired:,} links led to pages that are gone."
                raise SkilltideError(f"No posting of {self._name} could be fetched.", example)

    def _error(self, kind: str) -> SkilltideError:
        again = "What was fetched is stored. The next crawl fetches the rest."
        cause, remedy = {
            "refused": (f"{self._name} has blocked the crawl.", BLOCKED),
            "unmatched": (f"The selectors of {self._name} do not match its postings.", MEND),
            "failed": (f"The postings of {self._name} could not be fetched.", again),
            "list": (f"A list of {self._name} could not be read.", again),
        }[kind]
        return SkilltideError(cause, *self._new[kind][:3], remedy)

    def summary(self, stored: int) -> CrawlSummary:
        return CrawlSummary(stored, self.known, self.pages, self.expired, self.skipped, self.failed)
