"""The `report` command."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from skilltide.cli.filters import with_filters


@with_filters(without=("any_city", "predicted_industry"))
def report(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The page.")] = Path("report.html"),
    language: Annotated[Literal["en", "zh"], Option("--language", "--lang", help="What the page opens in.")] = "en",
    skill: Annotated[
        list[str] | None, Option(metavar="NAME", help="Open the trends on this skill or group. Repeatable.")
    ] = None,
    **filters: Any,
) -> None:
    """Write a page of charts that works offline, in English and Chinese."""
    from skilltide.reporting import public

    public.report(output, language=language, skill=skill, **filters)
