"""What is exported from the published tables: a table or view, postings with skill columns, or a panel."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from skilltide.analyses.answer import LEAST_ASKING, LEAST_POSTINGS
from skilltide.analyses.periods import Period
from skilltide.analyses.selection import Selection
from skilltide.analyses.snapshot import Snapshot
from skilltide.analyses.vocabulary import Subject
from skilltide.exporting.columns import distinct
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import POSTING_COUNTS, POSTING_SKILLS, POSTINGS, SKILL_COUNTS, Table, View

log = logging.getLogger("skilltide")

_PANEL_MEANINGS = {
    "skill": "A skill or a group of skills",
    "postings": "Original postings that ask for the skill",
    "total_postings": "Original postings with a description",
    "share": "postings / total_postings",
    "headcount": "Openings stated by the postings that ask for the skill",
    "total_headcount": "Openings stated by all the postings",
    "postings_with_headcount": "Postings that state their openings",
    "small": f"Under {LEAST_POSTINGS} postings, or under {LEAST_ASKING} that ask",
}


class Query(NamedTuple):
    snapshot: Snapshot
    #: The SQL for each column, by a name that may be a user's text.
    columns: Mapping[str, str]
    #: What follows the columns in each of the statements whose results, one after another, are the rows.
    clauses: Iterable[str]
    #: What the columns mean, for a format that has labels.
    meanings: Mapping[str, str]


class Unit(StrEnum):
    city = "city"
    industry = "industry"
    firm = "firm"


def table_query(selection: Selection, table: Table | View) -> Query:
    """A filter on something that the table does not record is refused."""
    snapshot, meanings = selection.snapshot, _meanings(table)
    filtered = [*selection.values, *["month"] * (selection.months is not None)]
    through_postings = table is POSTING_SKILLS and bool(filtered)
    filtered = [] if through_postings else filtered
    filtered += ["type"] * bool(selection.skill_types)
    filtered += ["cities"] * selection.any_city + ["industry_predicted"] * selection.predicted_industry
    if lacking := [column for column in filtered if column not in meanings]:
        raise SkilltideError(
            f"{table.name} has no column {lacking[0]}, so that filter cannot be applied to it.",
            "Export postings, a panel or an analysis, which take every filter.",
        )
    order = list(meanings if isinstance(table, View) else table.key or meanings)

    def clauses(part: Selection) -> str:
        typed = snapshot.one_of("type", part.skill_types) if part.skill_types else "true"
        kept = f"posting_id IN (SELECT posting_id FROM {part.postings()})" if through_postings else part.condition()
        if isinstance(table, View):
            counts = ", ".join(f"{its.name} AS {part.table(its)}" for its in (SKILL_COUNTS, POSTING_COUNTS))
            rows = f"(WITH {counts} {table.query})"
        else:
            rows = part.table(table)
        return f"FROM {rows} WHERE {typed} AND {kept} ORDER BY {', '.join(_quoted(order).values())}"

    selection.snapshot.limit_memory()
    parts = selection.by_month() if order[0] == "month" else [selection]
    return Query(snapshot, _quoted(meanings), map(clauses, parts), meanings)


def postings_query(selection: Selection, subjects: Sequence[Subject], reposts: bool) -> Query:
    """A repost has its original's skills. A posting without a description has nulls: it cannot be said to lack one."""
    snapshot, meanings = selection.snapshot, _meanings(POSTINGS)
    columns, flags, asked = _quoted(meanings), [], ""
    names = distinct([*meanings, *(subject.name for subject in subjects)])[len(meanings) :]
    for number, (name, subject) in enumerate(zip(names, subjects, strict=True)):
        is_it = f"skill = {snapshot.bind(subject.name)} AND (type = 'group') = {subject.is_group}"
        flags.append(f"bool_or({is_it}) AS asks_{number}")
        columns[name] = f"CASE WHEN text_id IS NOT NULL THEN coalesce(asks_{number}, false)::TINYINT END"
        meanings[name] = f"Asks for {'any skill of ' * subject.is_group}{subject.name}"
    selection.snapshot.limit_memory()
    if subjects:
        mentions = (replace(selection, months=None) if reposts else selection).mentions(subjects)
        asking = snapshot.keep(f"SELECT posting_id AS original, {', '.join(flags)} FROM {mentions} GROUP BY 1")
        asked = f"LEFT JOIN {asking} ON original = coalesce(duplicate_of, posting_id)"
    kept = f"{selection.condition()}{' AND duplicate_of IS NULL' * (not reposts)}"
    rows = (f"(FROM {part.table(POSTINGS)} WHERE {kept})" for part in selection.by_month())
    return Query(snapshot, columns, (f"FROM {some} {asked} ORDER BY posting_id" for some in rows), meanings)


def panel_query(selection: Selection, subjects: Sequence[Subject], by: Unit, period: Period) -> Query:
    """A row for each unit, period and subject, wherever the unit has postings in the period."""
    snapshot, unit = selection.snapshot, "company_key" if by is Unit.firm else str(by)
    postings = snapshot.keep(f"""
        SELECT posting_id, {unit} AS unit, {period.sql} AS period, month, company, stock_code, headcount
        FROM {selection.postings(unit)}""")
    [(left_out,)] = snapshot.rows(f"SELECT count(*) FROM {postings} WHERE unit IS NULL OR period IS NULL")
    if left_out:
        log.info("%s postings have no date or no %s, and are in no row.", f"{left_out:,}", by)
    latest = "ORDER BY month DESC, posting_id"
    firms = f"""JOIN (SELECT unit, any_value(company {latest}) AS company, any_value(stock_code {latest}) AS stock_code
                      FROM {postings} GROUP BY unit) USING (unit)"""
    names, kinds = (snapshot.bind([getattr(subject, part) for subject in subjects]) for part in ("name", "type"))
    columns = {
        unit: "unit",
        **_quoted(("company", "stock_code") if by is Unit.firm else ()),
        str(period): "period",
        **_quoted(("skill", "type")),
        "postings": "coalesce(asking, 0)",
        "total_postings": "total_postings",
        "share": "coalesce(asking, 0) / total_postings",
        "headcount": "CASE WHEN asking IS NULL AND total_headcount IS NOT NULL THEN 0 ELSE openings END",
        **_quoted(("total_headcount", "postings_with_headcount")),
        "small": f"coalesce(asking, 0) < {LEAST_ASKING} OR total_postings < {LEAST_POSTINGS}",
    }
    clauses = f"""
        FROM (SELECT unit, period, count(*) AS total_postings, sum(headcount) AS total_headcount,
                     count(headcount) AS postings_with_headcount
              FROM {postings} WHERE unit IS NOT NULL AND period IS NOT NULL GROUP BY ALL)
        {firms * (by is Unit.firm)}
        CROSS JOIN (SELECT *, type = 'group' AS is_group
                    FROM (SELECT unnest({names}::VARCHAR[]) AS skill, unnest({kinds}::VARCHAR[]) AS type))
        LEFT JOIN (SELECT unit, period, skill, type = 'group' AS is_group,
                          count(*) AS asking, sum(headcount) AS openings
                   FROM {selection.mentions(subjects)} JOIN {postings} USING (posting_id) GROUP BY ALL)
             USING (unit, period, skill, is_group)
        ORDER BY unit, period, skill, type"""
    return Query(snapshot, columns, [clauses], _meanings(POSTINGS) | _PANEL_MEANINGS)


def _meanings(table: Table | View) -> dict[str, str]:
    return {field.name: field.metadata[b"comment"].decode() for field in table.columns}


def _quoted(names: Iterable[str]) -> dict[str, str]:
    return {name: f'"{name}"' for name in names}
