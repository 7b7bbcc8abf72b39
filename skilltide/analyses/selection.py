"""The postings that pass the filters, as SQL fragments that the analyses build on.

Only original postings with a description are ever selected, since only they can be said to ask for a skill or not.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, Unpack

from skilltide.analyses.filters import DIMENSIONS, Filters, listed, parse_value
from skilltide.analyses.periods import Months, parse_months
from skilltide.analyses.snapshot import Snapshot
from skilltide.analyses.vocabulary import Subject, Vocabulary
from skilltide_core.errors import SkilltideError
from skilltide_core.settings import load_settings
from skilltide_core.warehouse.tables import CELL, POSTING_COUNTS, POSTING_SKILLS, POSTINGS, Table
from skilltide_core.warehouse.warehouse import Warehouse

#: Who a row of `postings` is from. Where the employer is unknown, postings with one text are taken to share one.
EMPLOYER = "coalesce(company_key, text_id)"
#: The middle of a posting's pay range, or its one stated end.
PAY = "(coalesce(salary_min, salary_max) + coalesce(salary_max, salary_min)) / 2"


@dataclass(frozen=True)
class Selection:
    snapshot: Snapshot
    vocabulary: Vocabulary
    #: For each filtered column of `postings`, the values allowed.
    values: Mapping[str, tuple[str, ...]]
    #: The months allowed. None takes undated postings too.
    months: tuple[Months, ...] | None = None
    skill_types: tuple[str, ...] = ()
    any_city: bool = False
    predicted_industry: bool = False
    #: A skill or group that every posting must ask for.
    required: Subject | None = None

    def where(self, **values: Iterable[str]) -> Self:
        """The same run with these filters replaced. The values must be spelt as they are stored."""
        return replace(self, values={**self.values, **{name: tuple(given) for name, given in values.items()}})

    def asking_for(self, subject: Subject) -> Self:
        return replace(self, required=subject)

    def during(self, *periods: Months) -> Self:
        """Those of the postings that fall in any of the periods; with no period, the dated ones."""
        pairs = ((a, b) for a in periods or [Months()] for b in ([Months()] if self.months is None else self.months))
        overlaps = (Months(max(a.first, b.first), min(a.last, b.last)) for a, b in pairs)
        return replace(self, months=tuple(months for months in overlaps if months.first <= months.last))

    def by_month(self) -> Iterator[Self]:
        """The postings of each month in order, then the undated ones. There is always at least one."""
        parts = sorted({file.part for file in self.snapshot.files(POSTINGS)})
        dated = list(filter(Months().holds, parts))
        for held in [*([month] for month in dated if self._may_hold(month)), parts[len(dated) :]]:
            yield replace(self, snapshot=self.snapshot.within(held))

    def table(self, table: Table) -> str:
        """A table that is partitioned by month, without the partitions that cannot hold a selected posting."""
        return self.snapshot.table(table, self._may_hold)

    def condition(self) -> str:
        """The filters on postings, as a condition on the columns of `postings`."""
        bind, tests = self.snapshot.bind, []
        for column, values in self.values.items():
            if column == "city" and self.any_city:
                tests.append(f"list_has_any(cities, {bind(list(values))})")
            else:
                tests.append(self.snapshot.one_of(self._meaning(column), values))
        if self.months is not None:
            ranges = (f"month BETWEEN {bind(first)} AND {bind(last)}" for first, last in self.months)
            tests.append(f"({' OR '.join(ranges) or 'false'})")
        if self.required:
            asking = replace(self, skill_types=()).mentions([self.required])
            tests.append(f"posting_id IN (SELECT posting_id FROM {asking})")
        return " AND ".join(tests) or "true"

    def postings(self, *by: str) -> str:
        """The selected rows of `postings`. Counted `by` city under `any_city`, a posting has a row for each city."""
        changed = [f"{self._meaning('industry')} AS industry"]
        each_city = "city" in by and self.any_city
        if each_city:
            changed.append("unnest(CASE WHEN len(cities) > 0 THEN cities ELSE [NULL] END) AS city")
        rows = f"""(SELECT * REPLACE ({", ".join(changed)}) FROM {self.table(POSTINGS)}
                    WHERE duplicate_of IS NULL AND text_id IS NOT NULL AND {self.condition()})"""
        if each_city and "city" in self.values:
            return f"(FROM {rows} WHERE {self.snapshot.one_of('city', self.values['city'])})"
        return rows

    def mentions(self, subjects: Sequence[Subject] | None = None) -> str:
        """`posting_id, skill, type`, to be joined to `postings()`: of these skills and groups, or of every skill."""
        return self._of_subjects(self.table(POSTING_SKILLS), subjects)

    def totals(self, *by: str) -> str:
        """The columns named and `total_postings`, in rows whose sum over any group is the group's denominator."""
        columns = "".join(f"{column}, " for column in by)
        if not self.counted(*by):
            return f"(SELECT {columns} 1 AS total_postings FROM {self.postings(*by)})"
        return f"""(SELECT {columns} postings_with_text AS total_postings FROM {self.table(POSTING_COUNTS)}
                    WHERE postings_with_text > 0 AND {self.condition()})"""

    def asking(self, *by: str, subjects: Sequence[Subject] | None = None) -> str:
        """The columns named and `skill, type, postings`, in rows whose sum within one skill is its numerator."""
        columns = "".join(f"{column}, " for column in by)
        if self.counted(*by) and not any(subject.is_group for subject in subjects or ()):
            table = self.snapshot.skill_counts({*self.values, *by}, self._may_hold)
            counts = self._of_subjects(f"(FROM {table} WHERE {self.condition()})", subjects)
            return f"(SELECT {columns} skill, type, postings FROM {counts})"
        return f"""(SELECT {columns} skill, type, 1 AS postings
                    FROM {self.mentions(subjects)} JOIN {self.postings(*by)} USING (posting_id))"""

    def total(self) -> int:
        return int(self.snapshot.rows(f"SELECT sum(total_postings) FROM {self.totals()}")[0][0] or 0)

    def counted(self, *by: str) -> bool:
        """Whether the count tables can tell these postings apart, by these columns."""
        columns = {*self.values, *by}
        widened = (self.any_city and "city" in columns) or (self.predicted_industry and "industry" in columns)
        return columns <= set(CELL) and not widened and not self.required

    def _may_hold(self, part: str) -> bool:
        return self.months is None or any(months.holds(part) for months in self.months)

    def _meaning(self, column: str) -> str:
        return "coalesce(industry, industry_predicted)" if column == "industry" and self.predicted_industry else column

    def _of_subjects(self, rows: str, subjects: Sequence[Subject] | None) -> str:
        one_of, bind = self.snapshot.one_of, self.snapshot.bind
        typed = one_of("type", self.skill_types) if self.skill_types else "true"
        if subjects is None:
            return f"(FROM {rows} WHERE {typed})"
        skills = [subject.name for subject in subjects if not subject.is_group]
        members = [(subject.name, skill) for subject in subjects if subject.is_group for skill in subject.skills]
        singly = f"FROM {rows} WHERE {one_of('skill', skills)}"
        if not members:
            return f"({singly})"
        groups, of_groups = (bind(list(column)) for column in zip(*members, strict=True))
        # A posting counts once for a group, however many of its skills it asks for.
        grouped = f"""SELECT DISTINCT posting_id, name AS skill, 'group' AS type
                      FROM {rows} JOIN (SELECT unnest({groups}) AS name, unnest({of_groups}) AS skill) USING (skill)
                      WHERE {typed}"""
        return f"({singly} UNION ALL {grouped})" if skills else f"({grouped})"


def select(**filters: Unpack[Filters]) -> Selection:
    """Open the published run and read the filters. An unknown name raises an error with suggestions."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    settings = load_settings(**{name: filters.get(name) for name in ("warehouse", "skill_aliases", "skill_groups")})
    snapshot = Snapshot(Warehouse(settings.warehouse))
    vocabulary = Vocabulary(snapshot, settings.skill_aliases, settings.skill_groups)
    any_city = filters.get("any_city", False)
    values = {
        dimension: tuple(dict.fromkeys(parse_value(snapshot, dimension, name, any_city) for name in names))
        for dimension in (*DIMENSIONS, "skill_type")
        if (names := listed(filters.get(dimension)))  # type: ignore[arg-type]
    }
    skill_types = values.pop("skill_type", ())
    predicted = filters.get("predicted_industry", False)
    selection = Selection(snapshot, vocabulary, values, None, skill_types, any_city, predicted)
    if periods := listed(filters.get("month")):
        selection = selection.during(*map(parse_months, periods))
    start, end = filters.get("start"), filters.get("end")
    if start is not None or end is not None:
        first = Months().first if start is None else parse_months(start).first
        last = Months().last if end is None else parse_months(end).last
        if first > last:
            raise SkilltideError(f"--from {start} is later than --to {end}.")
        selection = selection.during(Months(first, last))
    return selection
