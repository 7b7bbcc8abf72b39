"""From what a user asks to export to its rows."""

import inspect
import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa

from skilltide.analyses import public
from skilltide.analyses.filters import Filters, Names, unknown_name
from skilltide.analyses.periods import Period
from skilltide.analyses.queries import run_query
from skilltide.analyses.ranking import top_skills
from skilltide.analyses.selection import select
from skilltide.exporting.queries import Query, Unit, panel_query, postings_query, table_query
from skilltide.exporting.streams import BATCH_ROWS, streamed
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import PUBLIC, VIEWS, Table, View

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger("skilltide")

PANEL_SKILLS = 20
_FLAGS = {"start": "--from", "end": "--to", "a": "A and B", "b": "B", "skill": "SKILL", "query": "QUERY"}


@contextmanager
def opened(
    what: "str | DataFrame", options: Mapping[str, Any], columns: Collection[str]
) -> Iterator[pa.RecordBatchReader]:
    """The rows, to be read inside the block. If `columns` are named, others may be left out."""
    if not isinstance(what, str):
        yield _called(partial(_of_frame, what), "a DataFrame", options)
    elif what.lower() == "sql":
        with _called(run_query, "sql", options) as result:
            yield streamed(result)
    elif source := _SOURCES.get(what.lower()):
        rows = _called(source, what, options)
        yield _of_query(rows, columns) if isinstance(rows, Query) else _of_frame(rows)
    elif len(what.split()) > 1:
        with _called(partial(run_query, what), "a query", options) as result:
            yield streamed(result)
    else:
        raise unknown_name("table or analysis", what, [*_SOURCES, "sql"])


def _called(function: Callable[..., Any], name: str, options: Mapping[str, Any]) -> Any:
    """An option that would have no effect is refused."""
    parameters = inspect.signature(function).parameters
    taken = {*parameters, *(Filters.__annotations__ if "filters" in parameters else ())}
    # Every command takes a warehouse, though the skill groups need none.
    given = {option: value for option, value in options.items() if option in taken or option != "warehouse"}
    if unused := given.keys() - taken:
        raise SkilltideError(f"Exporting {name} takes no {_flag(min(unused))}.")
    for option, parameter in parameters.items():
        if parameter.default is parameter.empty and option not in (*given, "filters"):
            raise SkilltideError(f"Exporting {name} needs {_flag(option)}.")
    return function(**given)


def _flag(option: str) -> str:
    return _FLAGS.get(option, f"--{option.replace('_', '-')}")


def _table(table: Table | View, /, **filters: Unpack[Filters]) -> Query:
    return table_query(select(**filters), table)


def _postings(skill: Names = None, groups: bool = False, reposts: bool = False, **filters: Unpack[Filters]) -> Query:
    selection = select(**filters)
    return postings_query(selection, selection.vocabulary.chosen(skill, groups) or [], reposts)


def _panel(
    by: str = Unit.city,
    period: str = Period.month,
    skill: Names = None,
    groups: bool = False,
    limit: int | None = PANEL_SKILLS,
    **filters: Unpack[Filters],
) -> Query:
    for kind, given, choices in (("unit", by, list(Unit)), ("period", period, list(Period))):
        if given not in choices:
            raise unknown_name(kind, given, choices)
    selection = select(**filters)
    if not (subjects := selection.vocabulary.chosen(skill, groups)):
        subjects = [selection.vocabulary.of_row(*row[:2]) for row in top_skills(selection.during(), limit).rows]
        log.info("The panel has the %d commonest skills. Choose with --skill, --groups or --limit.", len(subjects))
    return panel_query(selection, subjects, Unit(by), Period(period))


def _of_query(query: Query, wanted: Collection[str]) -> pa.RecordBatchReader:
    names = list(dict.fromkeys(wanted) if wanted and query.columns.keys() >= set(wanted) else query.columns)
    listed = ", ".join(query.columns[name] for name in names)
    results = (streamed(query.snapshot.execute(f"SELECT {listed} {clauses}")) for clauses in query.clauses)
    first = next(results)
    schema = pa.schema(
        pa.field(name, kind, metadata={"comment": query.meanings[name]} if name in query.meanings else None)
        for name, kind in zip(names, first.schema.types, strict=True)
    )
    batches = chain(first, chain.from_iterable(results))
    return pa.RecordBatchReader.from_batches(schema, (pa.record_batch(b.columns, schema=schema) for b in batches))


def _of_frame(frame: "DataFrame") -> pa.RecordBatchReader:
    """An index is exported if it has a name or is not made of row numbers."""
    if any(frame.index.names) or frame.index.dtype.kind != "i":
        frame = frame.reset_index(allow_duplicates=True)
    try:
        columns = [pa.array(values, from_pandas=True) for _, values in frame.items()]
    except pa.ArrowException as error:
        raise SkilltideError(f"Cannot export the DataFrame: {error}", "Give each column one type.") from error
    return pa.table(columns, names=list(map(str, frame.columns))).to_reader(BATCH_ROWS)


_STORED: tuple[Table | View, ...] = (*PUBLIC, *VIEWS)
_SOURCES: dict[str, Callable[..., Any]] = {
    **{table.name: partial(_table, table) for table in _STORED},
    **{"postings": _postings, "panel": _panel},
    **{name: getattr(public, name) for name in public.__all__ if name != "sql"},
}
