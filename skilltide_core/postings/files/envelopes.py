"""JSON documents that hold many postings: an API's reply, a company with its jobs, or one of pandas' layouts."""

from collections.abc import Iterator
from typing import Any

from skilltide_core.postings.columns import Overrides
from skilltide_core.postings.flatten import document_row
from skilltide_core.postings.rows import Reject, Row

_JOB_LISTS = ("jobs", "positions", "postings", "职位列表", "岗位列表")
_DEEPEST = 5


def unwrapped(number: int, document: Any, overrides: Overrides) -> Iterator[Row | Reject]:
    """The document as a row, or the postings inside it."""
    row = document_row(number, document, overrides)
    inside = None
    if isinstance(document, dict):
        inside = _listed_jobs(document, overrides)
        if inside is None and not _is_one_job(row):
            inside = _postings_inside(document, overrides, 0)
    if inside is None:
        yield row
    else:
        yield from (document_row(number, posting, overrides) for posting in inside)


def is_posting(document: Any, overrides: Overrides) -> bool:
    row = document_row(0, document, overrides)
    return isinstance(row, Row) and bool(
        row.layout.texts or ("title" in row.layout.fields and len(row.layout.fields) > 2)
    )


def _is_one_job(row: Row | Reject) -> bool:
    """A job has one title and a text of its own. Any list in it, such as of similar jobs, is not what it is about."""
    if isinstance(row, Reject) or not row.layout.texts:
        return False
    single = row.layout.fields.get("title") or row.layout.texts
    return not isinstance(row.cells[single[0]], list) and (not row.layout.doubtful or "title" in row.layout.fields)


def _listed_jobs(document: dict[str, Any], overrides: Overrides) -> list[Any] | None:
    for key in _JOB_LISTS:
        if isinstance(jobs := document.get(key), list) and any(is_posting(job, overrides) for job in jobs[:3]):
            company = document.get("company") or document.get("name")
            return [{"employer": company, **job} if company and isinstance(job, dict) else job for job in jobs]
    return None


def _postings_inside(document: dict[str, Any], overrides: Overrides, depth: int) -> list[Any] | None:
    if (table := _from_pandas(document, overrides)) is not None:
        return table
    for value in document.values():
        if isinstance(value, list) and any(is_posting(item, overrides) for item in value[:3]):
            return value
        if isinstance(value, dict) and depth < _DEEPEST and (inside := _postings_inside(value, overrides, depth + 1)):
            return inside
    return None


def _from_pandas(document: dict[str, Any], overrides: Overrides) -> list[Any] | None:
    """The rows of `to_json` and `to_dict`, whichever `orient` was given."""
    columns, data = document.get("columns"), document.get("data")
    values = list(document.values())
    rows: list[Any]
    if isinstance(columns, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        rows = [dict(zip(map(str, columns), row, strict=False)) for row in data]
    elif values and all(isinstance(value, dict) for value in values):
        if all(map(str.isdecimal, values[0])) and all(value.keys() == values[0].keys() for value in values):
            rows = [{name: column[key] for name, column in document.items()} for key in values[0]]
        else:
            rows = values if all(any(map(str.isdigit, key)) for key in document) else []
    elif len(values) > 1 and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        rows = [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    else:
        return None
    return rows if rows and is_posting(rows[0], overrides) else None
