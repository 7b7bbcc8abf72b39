"""The commands that answer questions about skill demand."""

import logging
from itertools import chain, groupby
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from skilltide.cli import options
from skilltide.cli.filters import with_filters
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows

if TYPE_CHECKING:
    from skilltide.analyses.answer import Answer

log = logging.getLogger("skilltide")

Limit = Annotated[int, Option("--limit", "--top", "-n", min=0, metavar="N", help="How many rows; 0 gives all.")]
Groups = Annotated[bool, Option("--groups", help="Count skill groups in place of skills.")]


def sql(
    query: Annotated[str, Argument(help="DuckDB SQL. `SHOW TABLES` lists the tables.")],
    warehouse: options.Warehouse = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Run SQL on the published tables."""
    from skilltide.analyses.queries import run_query

    with run_query(query, warehouse=warehouse) as result:
        columns = [column[0] for column in result.description]
        print_rows(columns, chain.from_iterable(iter(lambda: result.fetchmany(2048), [])), form)


@with_filters()
def top(limit: Limit = 20, groups: Groups = False, form: options.FormatOption = Format.table, **filters: Any) -> None:
    """List the skills that most postings ask for."""
    from skilltide.analyses.ranking import top_skills
    from skilltide.analyses.selection import select

    _show(top_skills(select(**filters), limit, groups), form)


@with_filters()
def trend(
    skills: Annotated[list[str], Argument(metavar="SKILL...", help="Skills or skill groups.")],
    period: Annotated[Literal["month", "quarter", "year"], Option("--period", "--by")] = "month",
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Show a skill's share of postings over time, with 95% intervals.

    share is what was crawled. fixed_share holds the mix of sources and occupations still, and is the one to compare.
    """
    from skilltide.analyses.periods import Period
    from skilltide.analyses.selection import select
    from skilltide.analyses.trends import skill_trend

    selection = select(**filters)
    answer = skill_trend(selection, selection.vocabulary.subjects(*skills), Period(period))
    _show(_with_short_gaps(answer) if form is Format.table else answer, form)


@with_filters()
def longtail(
    by: Annotated[Literal["all", "city", "industry", "city_industry"], Option(help="One row for each.")] = "all",
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Show how demand spreads over skills. json and csv give every statistic."""
    from skilltide.analyses.selection import select
    from skilltide.analyses.tail import Level, long_tail

    answer = long_tail(select(**filters), Level(by))
    if form is Format.table and len(answer.rows) == 1:
        print_rows(("statistic", "value"), (item for item in answer.records()[0].items() if item[1] is not None), form)
    else:
        sizes = ("postings", "distinct_skills", "rarefied_skills")
        _show(answer, form, *by.split("_"), *sizes, "singleton_share", "top20_share", "skills_for_80", "gini", "small")


def _show(answer: "Answer", form: Format, *in_table: str) -> None:
    """Print an answer. A table for people may have only some of its columns, and shows a flag only where it is set."""
    if not answer.rows:
        log.info("Nothing to show for the postings that pass these filters.")
    if form is not Format.table:
        print_rows(list(answer.columns), answer.rows, form)
    elif answer.rows:
        shown = answer.only(*in_table or answer.columns)
        rows = (["yes" if cell is True else None if cell is False else cell for cell in row] for row in shown.rows)
        print_rows(list(shown.columns), rows, form)


def _with_short_gaps(answer: "Answer") -> "Answer":
    """A run of periods without postings as one line."""
    rows = []
    for is_gap, run in groupby(answer.rows, lambda row: row[2] is None):
        first, *rest = run
        rows += [("...", *first[1:])] if is_gap and rest else [first, *rest]
    return type(answer)(answer.columns, rows)
