"""The `export` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from skilltide.cli.filters import with_filters
from skilltide_core.errors import SkilltideError

#: What the words after WHAT stand for, where they are not skills.
_ARGUMENTS = {"sql": ("query",), "compare": ("a", "b"), "related": ("skill",), "groups": ("name",)}


def _of(analysis: str, metavar: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=f"As for {analysis}.")


@with_filters()
def export(
    what: Annotated[str, Argument(help="postings, panel, a table, an analysis such as top, or a SQL query.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="Ends in .csv, .xlsx, .dta or .parquet.")],
    names: Annotated[list[str] | None, Argument(metavar="NAME", help="Skills, or an analysis's own.")] = None,
    skill: Annotated[list[str] | None, Option(metavar="NAME", help="A skill or group to count. Repeatable.")] = None,
    groups: Annotated[bool, Option("--groups", help="Count every skill group.")] = False,
    reposts: Annotated[bool, Option("--reposts", help="Keep reposts among the postings.")] = False,
    by: Annotated[str | None, Option(metavar="city|industry|firm", help="A panel's unit.", show_default="city")] = None,
    period: Annotated[str | None, Option(metavar="month|quarter|year", show_default="month")] = None,
    limit: Annotated[
        int | None, Option("--limit", "--top", "-n", min=0, metavar="N", help="How many skills; 0 gives all.")
    ] = None,
    columns: Annotated[list[str] | None, Option(metavar="A,B", help="Only these columns, in this order.")] = None,
    recent: Annotated[str | None, _of("emerging", "PERIOD")] = None,
    before: Annotated[str | None, _of("emerging", "PERIOD")] = None,
    status: Annotated[str | None, _of("emerging", "new|rising|falling")] = None,
    fdr: Annotated[float | None, _of("emerging", "RATE")] = None,
    min_postings: Annotated[int | None, _of("related", "N")] = None,
    within_employer: Annotated[bool, Option("--within-employer", help="As for premium.")] = False,
    months: Annotated[int | None, _of("forecast", "N", "--months", "--horizon")] = None,
    measure: Annotated[str | None, _of("forecast", "share|postings")] = None,
    **filters: Any,
) -> None:
    """Write postings, a panel, a table or a result to a file for Excel, Stata or another program.

    \b
    skilltide export postings --skill Python --skill ai_skills -o postings.dta
    skilltide export panel --by firm --period year --groups -o firms.dta
    skilltide export trend Java Python --period quarter -o trend.xlsx
    """
    from skilltide.exporting import public

    options: dict[str, Any] = {
        **{"groups": groups, "reposts": reposts, "by": by, "period": period, "limit": limit, "columns": columns},
        **{"recent": recent, "before": before, "status": status, "fdr": fdr, "min_postings": min_postings},
        **{"within_employer": within_employer, "months": months, "measure": measure, "skill": skill, **filters},
    }
    words, meanings = names or [], _ARGUMENTS.get(what.lower())
    if meanings in (None, ("skill",)):
        words, options["skill"] = [*words, *(skill or ())], None
    if meanings is None:
        options["skill"] = words or None
    elif len(words) > len(meanings):
        raise SkilltideError(f"{what} takes {' and '.join(meanings).upper()}, and {len(words)} names were given.")
    else:
        options |= zip(meanings, words, strict=False)
    public.export(what, output, **{name: v for name, v in options.items() if v is not None and v is not False})
