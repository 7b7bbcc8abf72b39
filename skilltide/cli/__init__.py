"""The `skilltide` command. Commands import what they need when they run, so that the others start fast."""

import logging
import sys

import typer

from skilltide.cli import loading, status
from skilltide_core.errors import SkilltideError

app = typer.Typer(
    help="Turn Chinese job postings into skill-demand tables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (loading.run, loading.step, status.status, loading.forget, loading.rollback, loading.maintain):
    app.command()(command)


@app.callback()
def _log_to_standard_error() -> None:
    log = logging.getLogger("skilltide")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)


def main() -> None:
    try:
        app()
    except (SkilltideError, OSError) as error:
        sys.exit(f"error: {error}")
