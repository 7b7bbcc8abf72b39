"""The record of a run: what it did, and which version of each table it left."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self


class Status(StrEnum):
    unfinished = "unfinished"
    failed = "failed"
    published = "published"
    rolled_back = "rolled_back"
    #: Once published, but its files may have been deleted.
    expired = "expired"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


_JSON_COLUMNS = ("sources", "not_understood", "checks", "timings", "versions", "handed")


@dataclass
class Run:
    """A row of the `runs` table, whose definition says what each field means."""

    number: int
    run_id: str
    operation: str = "load"
    reads: str | None = None
    status: str = Status.unfinished
    base: int | None = None
    started_at: str = field(default_factory=now)
    finished_at: str | None = None
    rows_read: int = 0
    new: int = 0
    updated: int = 0
    already_known: int = 0
    rejected: int = 0
    reposted: int = 0
    postings: int = 0
    reposts: int = 0
    device: str | None = None
    model: str | None = None
    posting_rules: str | None = None
    skill_rules: str | None = None
    error: str | None = None
    sources: dict[str, int] = field(default_factory=dict)
    not_understood: dict[str, int] = field(default_factory=dict)
    checks: list[dict[str, str]] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)
    versions: dict[str, int] = field(default_factory=dict)
    handed: dict[str, dict[str, int]] = field(default_factory=dict)

    def version_of(self, table: str) -> int:
        """Version 0 is empty. So is a table that did not exist when the run was recorded."""
        return self.versions.get(table, 0)

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return cls(**row | {name: json.loads(row[name]) for name in _JSON_COLUMNS})

    def to_row(self) -> dict[str, Any]:
        row = asdict(self)
        return row | {name: json.dumps(row[name], ensure_ascii=False) for name in _JSON_COLUMNS}
