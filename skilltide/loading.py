"""Everything that changes a warehouse. Each function takes any setting as a keyword, such as `warehouse`."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from skilltide_core.errors import SkilltideError
from skilltide_core.settings import Settings, load_settings
from skilltide_core.warehouse import history
from skilltide_core.warehouse.runs import Run
from skilltide_core.warehouse.warehouse import Warehouse
from spark_jobs import pipeline

STEPS = ("ingest", *pipeline.LATER_STEPS)


def run(*inputs: str | Path, **options: Any) -> Run:
    """Load files, folders or MongoDB collections, and publish the tables. The options are those of `step`.

    With no input, this applies a changed model, alias file or repost window to what is already loaded.
    """
    return _ingest(inputs, pipeline.LATER_STEPS, None, **options)


def step(name: str, run_id: str, *inputs: str | Path, **options: Any) -> Run:
    """Do one step of a run. Ingest takes inputs, `crawled_on`, `map`, `source`, `encoding`, `start` and `end`."""
    if name not in STEPS:
        raise SkilltideError(f"There is no step called {name}.", f"The steps are {', '.join(STEPS)}.")
    if name == "ingest":
        return _ingest(inputs, (), run_id, **options)
    reading = [options.pop(option, None) for option in ("crawled_on", "map", "source", "encoding", "start", "end")]
    if inputs or any(reading):
        raise SkilltideError(f"Inputs and their options belong to ingest, not to {name}.")
    return pipeline.resume(load_settings(**options), run_id, name)


def _ingest(
    given: Sequence[str | Path],
    then: Sequence[str],
    run_id: str | None,
    *,
    crawled_on: str | date | None = None,
    map: Sequence[str] | Mapping[str, str] | None = None,
    source: str | None = None,
    encoding: str | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    **flags: Any,
) -> Run:
    from skilltide_core.postings.files import read_options
    from spark_jobs.ingest import ingest
    from spark_jobs.readings import open_inputs

    settings, options = load_settings(**flags), read_options(crawled_on, map, source, encoding)
    if not given:
        Warehouse(settings.warehouse).require_published()
    inputs = open_inputs([_addressed(one, settings) for one in given], options, _day(start), _day(end))
    if then:
        _try_settings(settings)
    return pipeline.start(settings, "load", ("ingest", partial(ingest, inputs=inputs, options=options)), then, run_id)


def _addressed(given: str | Path, settings: Settings) -> str | Path:
    """`mongo:` stands for the setting `mongo`, which keeps a password off the command line."""
    if given != "mongo:":
        return given
    if settings.mongo is None:
        raise SkilltideError("`mongo:` needs the setting mongo.", "Set SKILLTIDE_MONGO to mongodb://host/database.")
    return settings.mongo


def _day(given: str | date | None) -> date | None:
    try:
        return date.fromisoformat(given) if isinstance(given, str) else given
    except ValueError:
        raise SkilltideError(f"{given} is not a date.", "Write it as 2025-01-31.") from None


def _try_settings(settings: Settings) -> None:
    """Refuse now what a later step would refuse after an hour's reading."""
    from ner.occupations import classifier_id
    from ner.skills import load_skill_names
    from ner.tagging import model_folder
    from skilltide_core.postings.fields.employers import load_employer_aliases
    from spark_jobs.annotate import tagging_device

    model_folder(settings.model)
    classifier_id(settings.classifier)
    tagging_device(settings)
    load_skill_names(settings.skill_aliases)
    if settings.employer_aliases:
        load_employer_aliases(settings.employer_aliases)


def forget(*inputs: str | Path, source: str | None = None, **flags: Any) -> Run:
    """Remove what files, folders or collections brought, or every posting of one board, and publish the tables."""
    from skilltide_core.postings.fields.boards import board_name
    from spark_jobs.forget import forget

    settings = load_settings(**flags)
    if not inputs and not source:
        raise SkilltideError("There is nothing to forget.", "Name a file, a folder, a collection, or --source NAME.")
    Warehouse(settings.warehouse).require_published()
    _try_settings(settings)
    first = partial(forget, given=[_addressed(one, settings) for one in inputs], source=source and board_name(source))
    return pipeline.start(settings, "forget", ("forget", first))


def rollback(**flags: Any) -> Run:
    """Undo the last published run, and return it."""
    settings = load_settings(**flags)
    warehouse = Warehouse(settings.warehouse)
    warehouse.require_published()
    with warehouse.writing(settings.lock_wait_seconds):
        return history.roll_back(warehouse)


def maintain(keep_days: int = 7, **flags: Any) -> Run:
    """Merge small files, and delete the tables of runs that were replaced more than `keep_days` ago."""
    from spark_jobs.compact import compact

    settings = load_settings(**flags)
    Warehouse(settings.warehouse).require_published()
    vacuum = partial(history.vacuum, keep_days=keep_days)
    return pipeline.start(settings, "maintain", ("compact", compact), ("publish",), afterwards=vacuum)
