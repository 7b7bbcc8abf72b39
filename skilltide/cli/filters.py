"""The filter options, written once for every command that selects postings."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from skilltide.cli import options

SkillGroups = Annotated[Path | None, Option(metavar="FILE", help="Your own skill groups.")]


def _names(metavar: str, meaning: str, *flags: str) -> Any:
    return Annotated[list[str] | None, Option(*flags, metavar=metavar, help=meaning)]


_OPTIONS: dict[str, Any] = {
    "city": _names("NAME", "Postings whose first city is this. For several, repeat a filter or write a,b."),
    "any_city": Annotated[bool, Option("--any-city", help="Go by every city that a posting names.")],
    "province": _names("NAME", "Postings whose first place is in this province."),
    "industry": _names("NAME", "A GB/T 4754 section, or a label that belongs to one."),
    "predicted_industry": Annotated[
        bool, Option("--predicted-industry", help="Where the industry is unknown, take the classifier's guess.")
    ],
    "occupation": _names("NAME", "An occupation, such as software or sales."),
    "source": _names("NAME", "A job board."),
    "job_type": _names("TYPE", "full_time, part_time or internship."),
    "skill_type": _names("TYPE", "tool, expertise, soft, certificate or language.", "--skill-type", "--type"),
    "month": _names("PERIOD", "2025-02, 2025Q1, 2025H1, 2025 or 2024-06..2025-02."),
    "start": Annotated[str | None, Option("--from", metavar="PERIOD", help="The first month to take.")],
    "end": Annotated[str | None, Option("--to", metavar="PERIOD", help="The last month to take.")],
    "warehouse": options.Warehouse,
    "skill_aliases": options.SkillAliases,
    "skill_groups": SkillGroups,
}


def with_filters(*, without: tuple[str, ...] = ()) -> Callable[[options.Command], options.Command]:
    """Give a command the filter options, which reach it as `**filters`, ready for `analyses.selection.select`."""
    return options.adding({name: option for name, option in _OPTIONS.items() if name not in without})
