"""The `skilltide` command. Commands import what they need when they run, so that the others start fast."""

import atexit
import gc
import logging
import os
import sys
import warnings
from typing import Annotated

import typer

from skilltide.cli import analyses, classify, crawl, export, extract, inspect, loading, match, report, status, train
from skilltide_core.errors import SkilltideError

app = typer.Typer(
    help="Turn Chinese job postings into skill-demand tables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_COMMANDS = (
    *(loading.run, inspect.inspect, crawl.crawl),
    *(analyses.top, analyses.trend, analyses.compare, analyses.longtail, analyses.related, analyses.emerging),
    *(analyses.premium, analyses.forecast, analyses.examples, analyses.groups, analyses.aliases, analyses.sql),
    *(export.export, report.report, match.match),
    *(extract.extract, classify.classify, train.train, train.evaluate, train.review),
    *(loading.step, status.status, loading.forget, loading.rollback, loading.maintain),
)
for command in _COMMANDS:
    app.command(short_help=str(command.__doc__).partition("\n")[0])(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"skilltide {version('skilltide')}")
        raise typer.Exit


@app.callback()
def _log_to_standard_error(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    log = logging.getLogger("skilltide")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)


def main() -> None:
    # Otherwise a fifth of a query's time goes on searching imported modules for garbage, as they load and at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's matrices are small, and its idle threads spin.
    warnings.filterwarnings("ignore", module=r"pymongo\.")  # Of its own use of another library.
    try:
        app()
    except (SkilltideError, OSError) as error:
        sys.exit(f"error: {error}")
