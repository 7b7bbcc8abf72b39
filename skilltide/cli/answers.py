"""An analysis's answer on standard output."""

import logging
from itertools import groupby
from typing import TYPE_CHECKING

from skilltide.cli.options import Format
from skilltide.cli.output import print_rows

if TYPE_CHECKING:
    from skilltide.analyses.answer import Answer

log = logging.getLogger("skilltide")


def print_answer(answer: "Answer", form: Format, *in_table: str) -> None:
    """json and csv carry every column. A table has those named, if any are, and its examples below it."""
    if not answer.rows:
        log.info("There is nothing to show for these postings.")
    if form is not Format.table:
        print_rows(list(answer.columns), answer.rows, form)
    elif answer.rows:
        shown = answer.only(*in_table or (name for name in answer.columns if name != "examples"))
        rows = (["yes" if cell is True else None if cell is False else cell for cell in row] for row in shown.rows)
        print_rows(list(shown.columns), rows, form)
        if "examples" in answer.columns:
            _print_examples(answer)


def _print_examples(answer: "Answer") -> None:
    labels = [name for name in ("month", "quarter", "year", "skill") if name in answer.columns]
    print()
    rows = ((*map(record.get, labels), sentence) for record in answer.records() for sentence in record["examples"])
    print_rows((*labels, "example"), rows, Format.table)


def with_short_gaps(trend: "Answer") -> "Answer":
    """A run of periods without postings as one line."""
    rows: list[tuple] = []
    postings = list(trend.columns).index("postings")
    for is_gap, run in groupby(trend.rows, lambda row: row[postings] is None):
        first, *rest = run
        rows += [("...", *first[1:])] if is_gap and rest else [first, *rest]
    return type(trend)(trend.columns, rows)
