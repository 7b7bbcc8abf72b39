"""The commands that answer questions about skill demand."""

import logging
from itertools import chain, groupby
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from skilltide.cli import options
from skilltide.cli.answers import print_answer, with_short_gaps
from skilltide.cli.filters import SkillGroups, with_filters
from skilltide.cli.options import Format
from skilltide.cli.output import print_rows
from skilltide.exporting.cells import distinct

if TYPE_CHECKING:
    from skilltide.analyses.answer import Answer
    from skilltide.analyses.periods import Period
    from skilltide.analyses.selection import Selection

log = logging.getLogger("skilltide")

Skills = Annotated[list[str], Argument(metavar="SKILL", help="Skills or skill groups.")]
OnlySkills = Annotated[list[str] | None, Option(metavar="NAME", help="Only this skill or group. Repeatable.")]
Limit = Annotated[int, Option("--limit", "--top", "-n", min=0, metavar="N", help="How many rows; 0 gives all.")]
Groups = Annotated[bool, Option("--groups", help="Count skill groups in place of skills.")]
Examples = Annotated[bool, Option("--examples", help="Show some of the sentences behind each row.")]


def sql(
    query: Annotated[str, Argument(help="DuckDB SQL. `SHOW TABLES` lists the tables.")],
    warehouse: options.Warehouse = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Run SQL on the published tables."""
    from skilltide.analyses.queries import run_query

    with run_query(query, warehouse=warehouse) as result:
        names = distinct(name for name, *_ in result.description)  # Or a JSON object would lose a column.
        print_rows(names, chain.from_iterable(iter(lambda: result.fetchmany(2048), [])), form)


@with_filters()
def top(
    limit: Limit = 20,
    groups: Groups = False,
    examples: Examples = False,
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """List the skills that most postings ask for."""
    from skilltide.analyses.ranking import top_skills

    selection = _select(filters)
    print_answer(_illustrated(top_skills(selection, limit, groups), examples, selection), form)


@with_filters()
def trend(
    skills: Skills,
    period: Annotated[Literal["month", "quarter", "year"], Option("--period", "--by", help="Of each row.")] = "month",
    examples: Examples = False,
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Show a skill's share of postings over time, with 95% intervals.

    share is what was crawled. fixed_share holds the mix of sources and occupations still, and is the one to compare.
    """
    from skilltide.analyses.periods import Period
    from skilltide.analyses.trends import skill_trend

    selection = _select(filters)
    answer = skill_trend(selection, selection.vocabulary.subjects(skills), Period(period))
    answer = _illustrated(answer, examples, selection.during(), period=Period(period))
    shown = (name for name in answer.columns if name not in ("type", "examples"))
    print_answer(with_short_gaps(answer) if form is Format.table else answer, form, *shown)


@with_filters()
def longtail(
    by: Annotated[Literal["all", "city", "industry", "city_industry"], Option(help="One row for each.")] = "all",
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Show how demand spreads over skills. json and csv give every statistic."""
    from skilltide.analyses.tail import Level, long_tail

    answer = long_tail(_select(filters), Level(by))
    if form is Format.table and len(answer.rows) == 1:
        stated = [(name, value) for name, value in answer.records()[0].items() if value is not None]
        print_rows(("statistic", "value"), stated, form)
    else:
        shape = ("distinct_skills", "rarefied_skills", "singleton_share", "top20_share", "skills_for_80", "gini")
        print_answer(answer, form, *by.split("_"), "postings", *shape, "small")


@with_filters()
def compare(
    a: Annotated[str, Argument(help="A city, province, industry, occupation, source, job type or period.")],
    b: Annotated[str, Argument(help="Another of the same kind.")],
    by: Annotated[str | None, Option(metavar="KIND", help="What A and B are, such as city or period.")] = None,
    skill: OnlySkills = None,
    groups: Groups = False,
    limit: Limit = 20,
    examples: Examples = False,
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Show the skills that differ most between A and B, at one mix of sources and occupations.

    json and csv add the raw shares and their location quotients.
    """
    from skilltide.analyses.comparison import compare_sides, find_sides

    selection = _select(filters)
    sides = find_sides(selection, a, b, by)
    answer = compare_sides(sides, selection.vocabulary.chosen(skill, groups), limit)
    figures = ["fixed_share_a", "fixed_share_b", "fixed_quotient_a", "fixed_quotient_b"]
    figures += ["difference", "difference_low", "difference_high"]
    if form is Format.table and answer.rows:
        first = answer.records()[0]
        print("a: {a}, {total_postings_a:,} postings.  b: {b}, {total_postings_b:,} postings.\n".format(**first))
        if first["difference"] is None:
            figures = ["share_a", "share_b", "location_quotient_a", "location_quotient_b"]
    answer = _illustrated(answer, examples, sides.a, sides.b)
    print_answer(answer, form, "skill", "postings_a", "postings_b", *figures, "small")


@with_filters()
def related(
    skill: Annotated[str, Argument(help="A skill or skill group.")],
    limit: Limit = 20,
    min_postings: Annotated[
        int | None, Option(min=1, metavar="N", help="Fewest postings with both.", show_default="1% of SKILL's, or 5")
    ] = None,
    examples: Examples = False,
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """List the skills asked for together with SKILL, by lift: how many times likelier they are beside it."""
    from skilltide.analyses.cooccurrence import related_skills

    selection = _select(filters)
    subject = selection.vocabulary.subject(skill)
    answer = related_skills(selection, subject, limit, min_postings)
    print_answer(_illustrated(answer, examples, selection.asking_for(subject)), form)


@with_filters()
def emerging(
    recent: Annotated[str | None, Option(metavar="PERIOD", show_default="the last 3 full months")] = None,
    before: Annotated[str | None, Option(metavar="PERIOD", show_default="the 12 before them")] = None,
    status: Annotated[str | None, Option(metavar="new|rising|falling", help="Only these.")] = None,
    fdr: Annotated[float, Option(metavar="RATE", help="The share of discoveries that may be false.")] = 0.05,
    skill: OnlySkills = None,
    groups: Groups = False,
    limit: Limit = 10,
    examples: Examples = False,
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """List new, rising and falling skills, up to --limit of each, at one mix of sources and occupations."""
    from skilltide.analyses.emergence import emerging_skills, find_windows

    selection = _select(filters)
    windows = find_windows(selection, before, recent)
    answer = emerging_skills(selection, windows, limit, fdr, status, selection.vocabulary.chosen(skill, groups))
    if form is Format.table and answer.rows:
        heading = "before: {before}, {total_postings_before:,} postings.  "
        print((heading + "recent: {recent}, {total_postings_recent:,} postings.\n").format(**answer.records()[0]))
    answer = _illustrated(answer, examples, selection.during(windows.recent), selection.during(windows.before))
    figures = ("postings_before", "postings_recent", "fixed_share_before", "fixed_share_recent", "q_value")
    print_answer(answer, form, "status", "skill", "in_table", *figures, "small")


@with_filters()
def premium(
    skills: Skills,
    within_employer: Annotated[bool, Option("--within-employer", help="Compare each employer with itself.")] = False,
    examples: Examples = False,
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Show how much more postings that ask for a skill pay: an association, not the skill's effect.

    Source, city, occupation, degree, experience and year are held equal. 0.1 means 10% more.
    """
    from skilltide.analyses.pay import pay_premiums

    selection = _select(filters)
    answer = pay_premiums(selection, selection.vocabulary.subjects(skills), within_employer)
    log.info("A premium is an association between asking for a skill and advertised pay, not the skill's effect.")
    figures = ("premium", "premium_low", "premium_high", "raw_premium", "postings", "total_postings", "employers")
    print_answer(_illustrated(answer, examples, selection), form, "skill", *figures, "small")


@with_filters()
def forecast(
    skills: Skills,
    months: Annotated[int, Option("--months", "--horizon", metavar="N", help="How far ahead, up to 12.")] = 3,
    measure: Annotated[Literal["share", "postings"], Option(help="The share at a fixed mix, or the count.")] = "share",
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Forecast a skill's next months, with 95% intervals and a backtest beside the last three months' mean."""
    from skilltide.analyses.forecasts import Measure, skill_forecast

    selection = _select(filters)
    answer = skill_forecast(selection, selection.vocabulary.subjects(skills), months, Measure(measure))
    print_answer(answer, form, *(name for name in answer.columns if name not in ("type", "measure")))


@with_filters()
def examples(skills: Skills, limit: Limit = 10, form: options.FormatOption = Format.table, **filters: Any) -> None:
    """Show sentences that ask for a skill, from the newest postings. json and csv add each posting's id and URL."""
    from skilltide.analyses.sentences import example_sentences

    selection = _select(filters)
    answer = example_sentences(selection, selection.vocabulary.subjects(skills), limit)
    print_answer(answer, form, "month", "term", "sentence")


def groups(
    name: Annotated[str | None, Argument(help="List this group's skills.")] = None,
    skill_groups: SkillGroups = None,
    skill_aliases: options.SkillAliases = None,
    form: options.FormatOption = Format.table,
) -> None:
    """List the skill groups. A group's name can stand wherever a skill's does."""
    from skilltide.analyses.groups import group_members

    answer = group_members(name, skill_groups, skill_aliases)
    if form is Format.table and not name:
        sizes = ((group, len(list(rows))) for group, rows in groupby(answer.rows, lambda row: row[0]))
        print_rows(("group", "skills"), sizes, form)
    else:
        print_answer(answer, form)


@with_filters()
def aliases(limit: Limit = 50, form: options.FormatOption = Format.table, **filters: Any) -> None:
    """Propose aliases for the commonest terms that are not in the skill table.

    They go by spelling alone, so review them. --format csv prints a file for --skill-aliases.
    """
    from skilltide.analyses.aliases import proposed_aliases

    print_answer(proposed_aliases(_select(filters), limit), form)


def _select(filters: dict[str, Any]) -> "Selection":
    from skilltide.analyses.selection import select

    return select(**filters)


def _illustrated(answer: "Answer", wanted: bool, *selections: "Selection", period: "Period | None" = None) -> "Answer":
    if not wanted:
        return answer
    from skilltide.analyses.sentences import with_examples

    return with_examples(answer, *selections, period=period)
