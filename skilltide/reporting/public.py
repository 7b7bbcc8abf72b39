"""`skilltide.report`."""

import base64
import hashlib
import html
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any, Literal, Unpack

import orjson
import yaml
from threadpoolctl import threadpool_limits

from skilltide.analyses.answer import LEAST_ASKING, LEAST_POSTINGS
from skilltide.analyses.filters import Filters, Names, unknown_name
from skilltide.analyses.selection import select
from skilltide.exporting.replacing import replacing
from skilltide.reporting.views import report_figures
from skilltide_core.errors import SkilltideError

log = logging.getLogger("skilltide")

PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("echarts/echarts.min.js", "text.js", "charts.js", "page.js")


def report(
    output: str | PathLike[str],
    *,
    language: Literal["en", "zh"] = "en",
    skill: Names = None,
    **filters: Unpack[Filters],
) -> Path:
    """Write one HTML page that works offline, and return its path. Its trends open on `skill`, if that is given."""
    output, words = Path(output), yaml.safe_load(_read("words.yaml"))
    if output.suffix.lower() not in (".html", ".htm"):
        raise SkilltideError(f"A report is a web page, and {output} is not named like one.", "End its name in .html.")
    if language not in words:
        raise unknown_name("language", language, list(words))
    if filters.get("any_city") or filters.get("predicted_industry"):
        raise SkilltideError("A report goes by each posting's first city and stated industry.")
    with replacing(output) as draft:
        selection = select(**filters)
        if not selection.total():
            raise SkilltideError("No posting with a description passes the filters, so there is nothing to report.")
        # The matrices are so small that more threads would only wait for each other.
        with _without_remarks(), threadpool_limits(1):
            figures = report_figures(selection, selection.vocabulary.chosen(skill, False) or [])
        run = selection.snapshot.run
        chosen = [*selection.values.values(), map(str, selection.months or ()), selection.skill_types]
        about = {
            "filters": [value for values in chosen for value in values],
            "run": {name: getattr(run, name) for name in ("number", "finished_at", "model", "postings", "reposts")},
            "least": {"postings": LEAST_POSTINGS, "asking": LEAST_ASKING},
        }
        draft.write_bytes(_page(figures | about | {"language": language, "words": words}).encode())
    log.info("Wrote %s", output)
    return output


def _page(data: dict[str, Any]) -> str:
    """Users' text is only ever in the data block, where no `<` is left to end it."""
    scripts = [_read(name) for name in _SCRIPTS]
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    return Template(_read("page.html")).substitute(
        language=data["language"],
        allowed=" ".join(f"'sha256-{digest}'" for digest in digests),
        style=_read("page.css"),
        data=orjson.dumps(data).decode().replace("<", r"\u003c"),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
        licences=html.escape("\n".join(_read(f"echarts/{name}") for name in ("NOTICE", "LICENSE", "LICENSE-d3"))),
    )


def _read(name: str) -> str:
    return (PAGE / name).read_text(encoding="utf-8")


@contextmanager
def _without_remarks() -> Iterator[None]:
    """The analyses would remark on every view, and the page says the same things in place."""

    def is_error(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR

    log.addFilter(is_error)
    try:
        yield
    finally:
        log.removeFilter(is_error)
