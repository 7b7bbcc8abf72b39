"""The commands that change a warehouse."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from skilltide.cli import options
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows

if TYPE_CHECKING:
    from skilltide_core.warehouse.runs import Run

Inputs = Annotated[list[str] | None, Argument(metavar="INPUT", help="File, folder or mongodb://host/database.")]
Master = Annotated[str | None, Option(metavar="URL", help="The Spark master.", show_default="local[*]")]

_READING = {
    "crawled_on": options.CrawledOn,
    "map": options.Map,
    "source": options.Source,
    "encoding": options.Encoding,
    "start": Annotated[
        str | None, Option("--from", metavar="DATE", help="MongoDB: the first day of crawling to take.")
    ],
    "end": Annotated[str | None, Option("--to", metavar="DATE", help="MongoDB: the last day of crawling to take.")],
}
_BUILDING = {
    "warehouse": options.Warehouse,
    "model": options.Model,
    "classifier": Annotated[Path | None, Option(metavar="DIR", help="Your own occupation classifier.")],
    "device": options.Device,
    "skill_aliases": options.SkillAliases,
    "employer_aliases": Annotated[Path | None, Option(metavar="FILE", help="Your own employer aliases.")],
    "repost_days": Annotated[
        int | None, Option(metavar="N", help="Days within which a copy is a repost.", show_default="60")
    ],
    "master": Master,
}
_SUMMARY = ("run_id", "rows_read", "new", "updated", "already_known", "rejected", "reposted", "postings")


@options.adding(_READING | _BUILDING)
def run(inputs: Inputs = None, form: options.FormatOption = Format.table, **given: Any) -> None:
    """Load postings, tag their skills and publish the tables.

    With no INPUT, apply a changed model, alias file or repost window to what is already loaded.
    """
    from skilltide import loading

    _summarise(loading.run(*inputs or (), **given), form)


@options.adding(_READING | _BUILDING)
def step(
    name: Annotated[str, Argument(help="ingest, annotate, deduplicate, aggregate, check or publish.")],
    run_id: Annotated[str, Option("--run", metavar="ID", help="Any name, the same for each step of one run.")],
    inputs: Inputs = None,
    form: options.FormatOption = Format.table,
    **given: Any,
) -> None:
    """Do one step of a run, for schedulers. Any step can be tried again."""
    from skilltide import loading

    done = loading.step(name, run_id, *inputs or (), **given)
    if name == "publish":
        _summarise(done, form)


@options.adding(_BUILDING)
def forget(
    inputs: Inputs = None,
    source: Annotated[str | None, Option(metavar="NAME", help="Remove every posting of this board.")] = None,
    **given: Any,
) -> None:
    """Remove what a file, folder, collection or board brought."""
    from skilltide import loading

    done = loading.forget(*inputs or (), source=source, **given)
    print(f"{done.postings:,} postings remain. `skilltide rollback` undoes this.")


def rollback(warehouse: options.Warehouse = None) -> None:
    """Undo the last published run."""
    from skilltide import loading

    undone = loading.rollback(warehouse=warehouse)
    print(f"Undid run {undone.run_id} ({undone.operation}, published {undone.finished_at}).")


def maintain(
    keep_days: Annotated[int, Option(min=0, metavar="N", help="How far back `rollback` must still reach.")] = 7,
    warehouse: options.Warehouse = None,
    master: Master = None,
) -> None:
    """Merge small files and delete old versions."""
    from skilltide import loading

    loading.maintain(keep_days, warehouse=warehouse, master=master)


def _summarise(done: "Run", form: Format) -> None:
    if form is not Format.table:
        print_rows(_SUMMARY, [[getattr(done, name) for name in _SUMMARY]], form)
        return
    print(
        f"Read {done.rows_read:,} rows: {done.new:,} new, {done.updated:,} updated, "
        f"{done.already_known:,} already known, {done.rejected:,} rejected. {done.reposted:,} reposted.\n"
        f"Published run {done.run_id} in {sum(done.timings.values()):.0f} s: "
        f"{done.postings:,} postings, of which {done.reposts:,} are reposts."
    )
    if done.rejected:
        print('For the reasons: skilltide sql "SELECT * FROM rejects"', file=sys.stderr)
