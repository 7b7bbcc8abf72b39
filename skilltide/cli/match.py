"""The command that ranks postings for a résumé, or résumés for a posting."""

import gc
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from skilltide.cli import options
from skilltide.cli.answers import print_answer
from skilltide.cli.filters import with_filters
from skilltide.cli.options import Format
from skilltide_core.errors import SkilltideError

if TYPE_CHECKING:
    from skilltide.analyses.answer import Answer

_SKILLS_IN_A_CELL, _GAPS_UNDER_A_TABLE = 6, 5


@with_filters(without=("skill_type", "skill_groups"))
def match(
    resume: Annotated[
        str,
        Argument(
            metavar="RESUME",
            help="A text, HTML, Word or PDF file, - for standard input, a folder, or mongodb://HOST/DB.COLLECTION.",
        ),
    ],
    file: Annotated[
        Path | None, Option("--input", metavar="FILE", help="A file of postings, in place of the warehouse.")
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="N", help="How many to print; 0 for all.", show_default="20 of the warehouse; else all"),
    ] = None,
    posting: Annotated[
        str | None,
        Option(metavar="ID|FILE", help="Rank the résumés for this posting: its id, or a file with its text."),
    ] = None,
    key: Annotated[str | None, Option("--id", metavar="ID", help="The résumé's document in MongoDB.")] = None,
    gaps: Annotated[bool, Option("--gaps", help="Print the missing skills that would open the most postings.")] = False,
    profile: Annotated[bool, Option("--profile", help="Print what is read from the résumé.")] = False,
    map: options.Map = None,
    encoding: options.Encoding = None,
    model: options.Model = None,
    form: options.FormatOption = Format.table,
    **filters: Any,
) -> None:
    """Rank postings for a résumé, or a folder of résumés for a posting, with the skills matched and missing.

    Name, sex, age, marital status, ethnicity and birthplace never affect a score. A résumé is never stored or logged.
    """
    gc.set_threshold(1_000_000)  # Imports and tables make many objects that stay; searching them for cycles is wasted.

    from skilltide.matching import ranking
    from skilltide.matching.sources import holds_many
    from skilltide_core.postings.files import read_options

    # Exit in order, so that a copy which LibreOffice is converting is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    reverse = posting is not None or holds_many(resume)
    if reverse + gaps + profile > 1 or (reverse and key):
        raise SkilltideError("--gaps, --profile and --id are for one résumé, and only one of the first two at a time.")
    if reverse and posting is None and file is None:
        raise SkilltideError(f"{resume} is a folder.", "Name one résumé, or a posting to rank them for with --posting.")
    matcher = ranking.Matcher(file, read_options(map=map, encoding=encoding), model, **filters)
    if reverse:
        _print_matches(matcher.resumes(resume, matcher.vacancy(posting), top), form, "education", "experience_years")
        return
    read = matcher.resume(resume, key=key)
    if gaps or profile:
        print_answer(matcher.gaps(read, top) if gaps else ranking.profile(read), form)
        return
    _print_matches(matcher.postings(read, top), form, "title", "company", "city")
    if form is Format.table and (opening := matcher.gaps(read, _GAPS_UNDER_A_TABLE)).rows:
        print("\nSkills that the résumé lacks, with the postings that each alone would open:")
        print_answer(opening, form)


def _print_matches(answer: "Answer", form: Format, *details: str) -> None:
    if form is Format.table:
        answer = type(answer)(answer.columns, [tuple(map(_shortened, row)) for row in answer.rows])
    print_answer(answer, form, "id", "score", *details, "matched", "missing")


def _shortened(cell: Any) -> Any:
    if isinstance(cell, list) and len(cell) > _SKILLS_IN_A_CELL:
        return [*cell[:_SKILLS_IN_A_CELL], f"{len(cell) - _SKILLS_IN_A_CELL} more"]
    return cell
