"""How the warehouse is doing: its runs, their checks, and how fresh each source is."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from skilltide_core.settings import load_settings
from skilltide_core.warehouse.reading import connect
from skilltide_core.warehouse.runs import Run, Status
from skilltide_core.warehouse.tables import POSTINGS
from skilltide_core.warehouse.warehouse import Warehouse


class Freshness(NamedTuple):
    source: str | None
    postings: int
    latest_posted_on: date | None
    last_seen_on: date | None


@dataclass(frozen=True)
class Health:
    #: Oldest first.
    runs: list[Run]
    published: Run | None
    sources: list[Freshness]

    def prometheus(self) -> str:
        """The text format that node_exporter's textfile collector reads."""
        lines = []
        for name, meaning, samples in self._gauges():
            lines += [f"# HELP skilltide_{name} {meaning}", f"# TYPE skilltide_{name} gauge"]
            for labels, value in samples:
                pairs = ",".join(f'{label}="{_escaped(text)}"' for label, text in labels.items())
                lines.append(f"skilltide_{name}{f'{{{pairs}}}' if pairs else ''} {value}")
        return "\n".join(lines) + "\n"

    def _gauges(self) -> list[tuple[str, str, list[tuple[dict[str, str], float]]]]:
        loads = [run for run in self.runs if run.operation == "load"]
        # Maintenance publishes too, and must not make stale tables look fresh.
        shown = [run for run in loads if run.status in (Status.published, Status.expired)][-1:]
        last = loads[-1:]
        outcomes = ("new", "updated", "already_known", "rejected")
        midnight = time(tzinfo=ZoneInfo("Asia/Shanghai"))
        return [
            (
                "published_timestamp_seconds",
                "When the last load was published.",
                [({}, datetime.fromisoformat(str(run.finished_at)).timestamp()) for run in shown],
            ),
            (
                "last_run_status",
                "1 for the status of the last load.",
                [({"status": status}, int(run.status == status)) for run in last for status in Status],
            ),
            (
                "last_run_rows",
                "Input rows of the last load.",
                [({"outcome": outcome}, getattr(run, outcome)) for run in last for outcome in outcomes],
            ),
            (
                "last_run_step_seconds",
                "Time that each step of the last load took.",
                [({"step": step}, seconds) for run in last for step, seconds in run.timings.items()],
            ),
            (
                "last_run_check",
                "0 for a check that passed, 1 for a warning, 2 for a failure.",
                [
                    ({"check": check["name"]}, ("pass", "warn", "fail").index(check["result"]))
                    for run in last
                    for check in run.checks
                ],
            ),
            ("postings", "Published postings.", [({"source": s.source or ""}, s.postings) for s in self.sources]),
            (
                "source_last_seen_timestamp_seconds",
                "Start of the last day on which a source was crawled.",
                [
                    ({"source": s.source or ""}, datetime.combine(s.last_seen_on, midnight).timestamp())
                    for s in self.sources
                    if s.last_seen_on
                ],
            ),
        ]


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def status(**flags: Any) -> Health:
    warehouse = Warehouse(load_settings(**flags).warehouse)
    runs = warehouse.runs()
    published = warehouse.published() if runs else warehouse.require_published()
    with connect(warehouse, published, [POSTINGS]) as tables:
        query = "SELECT source, count(*), max(posted_on), max(last_seen_on) FROM postings GROUP BY 1 ORDER BY 2 DESC, 1"
        sources = [Freshness(*row) for row in tables.execute(query).fetchall()]
    return Health(runs, published if published.number else None, sources)
