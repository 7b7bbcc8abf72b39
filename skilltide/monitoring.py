"""How the warehouse is doing: its runs, their checks, and how fresh each source is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily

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
        return generate_latest(self).decode()

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """With this, it is a collector for `prometheus_client`."""
        loads = [run for run in self.runs if run.operation == "load"]
        # Maintenance publishes too, and must not make stale tables look fresh.
        if shown := [run for run in loads if run.status in (Status.published, Status.expired)]:
            published = datetime.fromisoformat(str(shown[-1].finished_at)).timestamp()
            yield GaugeMetricFamily(
                "skilltide_published_timestamp_seconds", "When the last load was published.", published
            )
        for run in loads[-1:]:
            statuses = {str(status): int(run.status == status) for status in Status}
            yield _gauge("last_run_status", "1 for the status of the last load.", "status", statuses)
            rows = {outcome: getattr(run, outcome) for outcome in ("new", "updated", "already_known", "rejected")}
            yield _gauge("last_run_rows", "Input rows of the last load.", "outcome", rows)
            yield _gauge("last_run_step_seconds", "Time that each step of the last load took.", "step", run.timings)
            checks = {check["name"]: ("pass", "warn", "fail").index(check["result"]) for check in run.checks}
            yield _gauge(
                "last_run_check", "0 for a check that passed, 1 for a warning, 2 for a failure.", "check", checks
            )
        yield _gauge("postings", "Published postings.", "source", {s.source or "": s.postings for s in self.sources})
        midnight = time(tzinfo=ZoneInfo("Asia/Shanghai"))
        seen = {
            s.source or "": datetime.combine(s.last_seen_on, midnight).timestamp()
            for s in self.sources
            if s.last_seen_on
        }
        meaning = "Start of the last day on which a source was crawled."
        yield _gauge("source_last_seen_timestamp_seconds", meaning, "source", seen)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"skilltide_{name}", meaning, labels=[label])
    for labelled, value in values.items():
        gauge.add_metric([labelled], value)
    return gauge


def status(**flags: Any) -> Health:
    warehouse = Warehouse(load_settings(**flags).warehouse)
    runs = warehouse.runs()
    published = warehouse.published() if runs else warehouse.require_published()
    with connect(warehouse, published, [POSTINGS]) as tables:
        query = "SELECT source, count(*), max(posted_on), max(last_seen_on) FROM postings GROUP BY 1 ORDER BY 2 DESC, 1"
        sources = [Freshness(*row) for row in tables.execute(query).fetchall()]
    return Health(runs, published if published.number else None, sources)
