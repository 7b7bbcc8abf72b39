"""`skilltide status`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from skilltide.cli import options
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows

_SHOWN = ("run_id", "operation", "status", "started_at", "rows_read", "new", "updated", "already_known", "rejected")


def status(
    warehouse: options.Warehouse = None,
    last: Annotated[int, Option(min=1, metavar="N", help="How many runs to show.")] = 10,
    prometheus: Annotated[
        Path | None, Option(metavar="FILE", help="Write Prometheus text to this file instead; - prints it.")
    ] = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Show recent runs, their timings and checks, and how fresh each source is."""
    from prometheus_client import write_to_textfile

    from skilltide import monitoring

    health = monitoring.status(warehouse=warehouse)
    runs = health.runs[-last:]
    if prometheus == Path("-"):
        print(health.prometheus(), end="")
    elif prometheus:
        write_to_textfile(str(prometheus), health)
    elif form is not Format.table:
        records = [{name: value for name, value in asdict(run).items() if name != "handed"} for run in runs]
        print_rows(list(records[0]), (list(record.values()) for record in records), form)
    else:
        shown = health.published
        print(f"Readers see run {shown.run_id}, published {shown.finished_at}.\n" if shown else "Nothing published.\n")
        rows = ([*(getattr(run, name) for name in _SHOWN), round(sum(run.timings.values()))] for run in runs)
        print_rows((*_SHOWN, "seconds"), rows, form)
        for run in runs:
            if run.error:
                print(f"Run {run.run_id} failed in {run.error if run is runs[-1] else run.error.splitlines()[0]}")
        latest = next((run for run in reversed(health.runs) if run.operation != "maintain"), runs[-1])
        if timings := ", ".join(f"{step} {took:.1f} s" for step, took in latest.timings.items()):
            print(f"\nRun {latest.run_id}: {timings}")
        if latest.checks:
            print_rows(("check", "result", "detail"), (list(check.values()) for check in latest.checks), form)
        print()
        sources = (source._replace(source=source.source or "(unknown)") for source in health.sources)
        print_rows(monitoring.Freshness._fields, sources, form)
