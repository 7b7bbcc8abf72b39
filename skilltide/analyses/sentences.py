"""The sentences behind a number, from the spans that the tagger stored."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from skilltide.analyses.answer import Answer, row_limit
from skilltide.analyses.periods import Months, Period
from skilltide.analyses.selection import EMPLOYER, Selection
from skilltide.analyses.vocabulary import Subject
from skilltide_core.warehouse.tables import ANNOTATIONS, POSTINGS

EXAMPLES_PER_ROW = 3
_SHOWN = ("month", "source", "company", "title", "url")
_COLUMNS = dict.fromkeys(("skill", "term", "sentence", "posting_id", *_SHOWN), str)
_SENTENCE_END = re.compile(r"[\r\n。；;！!？?]|\.(?=\s)")
#: How far a sentence may reach on either side of its term, in characters.
_REACH = 60
#: Each example is chosen from this many of the newest postings, unless more examples than the second figure are wanted.
_CHOICE, _MOST_CHOSEN = 10, 1000
_LATEST_POSTINGS = 30_000


class _Chosen(NamedTuple):
    skill: str
    posting_id: str
    text_id: str
    month: str | None
    #: How many postings it was chosen from.
    candidates: int


def example_sentences(
    selection: Selection, subjects: Sequence[Subject], limit: int | None = 10, period: Period | None = None
) -> Answer:
    """For each subject, or subject and period, a sentence from each of the newest postings, of varied employers."""
    snapshot, names = selection.snapshot, selection.vocabulary.names
    chosen = _newest(selection, subjects, row_limit(limit), period)
    if not chosen:
        return Answer(_COLUMNS, [])
    _, ids, text_ids, months, _ = map(set, zip(*chosen, strict=True))
    table = snapshot.table(POSTINGS, None if None in months else months.__contains__)
    stated = f"SELECT posting_id, description, {', '.join(_SHOWN)} FROM {table}"
    postings = {row[0]: row[1:] for row in snapshot.rows(f"{stated} WHERE {snapshot.one_of('posting_id', ids)}")}
    tagged = [file for file in snapshot.files(ANNOTATIONS) if file.part == snapshot.run.model]
    spans = dict(snapshot.few_rows(tagged, "text_id, spans", snapshot.one_of("text_id", text_ids)))

    members = {subject.name: set(subject.skills) for subject in subjects}
    rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in members}
    for name, posting_id, text_id, *_ in chosen:
        description, *shown = postings[posting_id]
        for span in spans.get(text_id, ()):
            skill = names.resolve(span["text"], span["type"])
            if skill and skill.name in members[name]:
                sentence = sentence_around(description, span["start"], span["start"] + len(span["text"]))
                rows[name].append((name, span["text"], sentence, posting_id, *shown))
                break
    return Answer(_COLUMNS, [row for of_subject in rows.values() for row in of_subject])


def _newest(
    selection: Selection, subjects: Sequence[Subject], limit: int | None, period: Period | None
) -> list[_Chosen]:
    """The latest months alone settle the choice for a common skill, so the others are read only for rarer ones."""
    choice = limit * _CHOICE if limit and limit <= _MOST_CHOSEN else None
    chosen: list[_Chosen] = []
    if choice and not period and (latest := _latest_months(selection)):
        chosen = [row for row in _choose(latest, subjects, limit, choice, None) if row.candidates == choice]
        subjects = [subject for subject in subjects if subject.name not in {row.skill for row in chosen}]
    return chosen + (_choose(selection, subjects, limit, choice, period) if subjects else [])


def _latest_months(selection: Selection) -> Selection | None:
    """Enough of the latest months to hold `_LATEST_POSTINGS`, unless that takes them all."""
    dated = selection.during()
    months = selection.snapshot.rows(f"""
        SELECT month FROM {dated.totals("month")} GROUP BY month
        QUALIFY sum(sum(total_postings)) OVER (ORDER BY month DESC) >= {_LATEST_POSTINGS} ORDER BY month DESC""")
    return dated.during(Months(first=months[0][0])) if len(months) > 1 else None


def _choose(
    selection: Selection, subjects: Sequence[Subject], limit: int | None, choice: int | None, period: Period | None
) -> list[_Chosen]:
    """Among the `choice` newest postings, no employer has a second before each has had one."""
    snapshot = selection.snapshot
    postings = snapshot.keep(f"""
        SELECT posting_id, text_id, month, hash({EMPLOYER}) AS employer, {period.sql if period else "NULL"} AS period,
               row_number() OVER (ORDER BY month DESC NULLS LAST, posting_id) AS age
        FROM {selection.postings()} WHERE posting_id IN (SELECT posting_id FROM {selection.mentions(subjects)})""")
    ages = f"min(age, {snapshot.bind(choice)})" if choice else "list(age)"
    rows = snapshot.rows(f"""
        SELECT skill, posting_id, text_id, month, count(*) OVER (PARTITION BY skill, period)
        FROM (SELECT *, row_number() OVER (PARTITION BY skill, period, employer ORDER BY age) AS turn
              FROM (SELECT skill, unnest({ages}) AS age
                    FROM {selection.mentions(subjects)} JOIN {postings} USING (posting_id) GROUP BY skill, period)
              JOIN {postings} USING (age))
        QUALIFY row_number() OVER (PARTITION BY skill, period ORDER BY turn, age) <= {snapshot.bind(limit or math.inf)}
        ORDER BY turn, age""")
    return list(map(_Chosen._make, rows))


def with_examples(answer: Answer, *selections: Selection, period: Period | None = None) -> Answer:
    """The answer with a column `examples`: a few sentences for each row's skill, from the first selection with any."""
    records = answer.records()
    subjects = list({selections[0].vocabulary.of_row(record["skill"], record["type"]) for record in records})
    sentences: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for selection in selections:
        for example in example_sentences(selection, subjects, EXAMPLES_PER_ROW, period).records():
            sentences[example["skill"], period and period.of(example["month"])].append(example["sentence"])
    examples = (sentences[record["skill"], period and record[period]][:EXAMPLES_PER_ROW] for record in records)
    return Answer(
        {**answer.columns, "examples": list}, [(*row, e) for row, e in zip(answer.rows, examples, strict=True)]
    )


def sentence_around(text: str, start: int, end: int) -> str:
    """The sentence that holds a span, with `…` where a long one is cut."""
    *earlier, before = _SENTENCE_END.split(text[max(start - _REACH, 0) : start])
    after, *later = _SENTENCE_END.split(text[end : end + _REACH])
    opening, closing = "…" * (not earlier and start > _REACH), "…" * (not later and end + _REACH < len(text))
    return opening + (before + text[start:end] + after).strip() + closing
