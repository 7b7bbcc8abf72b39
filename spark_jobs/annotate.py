"""Segment and tag each text that this model has not yet seen."""

import logging
import os
from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from pathlib import Path

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import functions as F

from ner.skills import fold_term
from ner.tagging import Tagger, choose_device, load_tagger, model_folder, tagger_id
from skilltide_core.settings import Settings
from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.tables import ANNOTATIONS, OBSERVATIONS, SPAN
from spark_jobs.files import FILE, ROW, Outlet, count, packed, read_file
from spark_jobs.frames import without
from spark_jobs.job import Job
from spark_jobs.session import is_local, on_workers

log = logging.getLogger("skilltide")

#: Texts are tagged and committed in rounds of this many for each core. A crash loses only the round in hand.
ROUND_TEXTS_PER_CORE = 30_000
TEXTS_PER_FILE = 1_000

#: Texts that agree in these repeat each other's sentences, which the tagger remembers for a while.
_NEIGHBOURS = ("company_key", "title")
_TEXTS = pa.schema(map(OBSERVATIONS.schema.field, ("text_id", "description")))


def tagging_device(settings: Settings) -> str:
    if is_local(settings):
        return choose_device(settings.device)
    # What the driver has says nothing of the executors.
    return "cuda" if settings.device == "cuda" else "cpu"


def annotate(job: Job) -> None:
    settings, run = job.settings, job.run
    run.device = tagging_device(settings)
    run.model = tagger_id(model_folder(settings.model), run.device)
    if run.model == job.base.model:
        files = job.added(OBSERVATIONS)
    elif (files := job.files(OBSERVATIONS)) and job.base.model:
        log.info("  The model or the kind of device has changed, so all history is tagged with the new one.")
    if not files:
        return

    frames = job.frames
    texts = frames.read(OBSERVATIONS, files).where(F.isnotnull("text_id"))
    if tagged := job.files(ANNOTATIONS, [run.model]):
        texts = without(texts, frames.read(ANNOTATIONS, tagged), ["text_id"])
    pending = frames.saved(texts.select("text_id", *_NEIGHBOURS, FILE, ROW).dropDuplicates(["text_id"]))
    stage = partial(_stage, outlet=frames.outlet(), most=TEXTS_PER_FILE)
    staged = frames.gather(pending, files, pa.schema([_TEXTS.field("description")]), (*_NEIGHBOURS, "text_id"), stage)
    outlet = frames.outlet(ANNOTATIONS)
    tag = partial(_tag, model=on_workers(settings, "model"), device=run.device, outlet=outlet, part=run.model)
    finished = 0
    for held in packed(staged, lambda file: file.rows, frames.cores * ROUND_TEXTS_PER_CORE):
        share = ceil(len(held) / frames.cores)
        shares = [held[first : first + share] for first in range(0, len(held), share)]
        job.commit(ANNOTATIONS, frames.each(shares, tag, frames.cores))
        finished += count(held)
        log.info("  %s of %s new texts tagged on %s", f"{finished:,}", f"{pending.size:,}", run.device)


def _stage(rows: pa.Table, outlet: Outlet, most: int) -> Iterator[DataFile]:
    rows = rows.sort_by([(name, "ascending") for name in _NEIGHBOURS]).select(_TEXTS.names)
    size = ceil(len(rows) / ceil(len(rows) / most))
    for first in range(0, len(rows), size):
        yield from outlet.write(rows.slice(first, size))


def _tag(files: Sequence[DataFile], model: Path | None, device: str, outlet: Outlet, part: str) -> list[DataFile]:
    """Runs in a worker, which loads the model once and keeps it."""
    context = TaskContext.get()
    if context and (gpu := context.resources().get("gpu")):
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu.addresses[0]
    tagger = load_tagger(model_folder(model), choose_device(device))
    alone: dict[str, str] = {}
    tagged = [
        pa.table([texts["text_id"], _spans(tagger, texts["description"].to_pylist(), alone)], schema=ANNOTATIONS.schema)
        for texts in (read_file(file, _TEXTS) for file in files)
    ]
    return outlet.write(pa.concat_tables(tagged), part)


def _spans(tagger: Tagger, texts: list[str], alone: dict[str, str]) -> pa.ListArray:
    """`alone` remembers each term's type out of context, which is the one type of a skill that no table lists."""
    found = tagger.tag(texts)
    terms = pa.array(found.text, pa.string())
    spelt = terms.dictionary_encode()
    spellings = spelt.dictionary.to_pylist()
    new = [term for term in spellings if term not in alone]
    alone.update(zip(new, tagger.types_alone([fold_term(term) for term in new]), strict=True))
    types_alone = pa.array([alone[term] for term in spellings], pa.string()).take(spelt.indices)
    columns = (found.start, terms, found.type, types_alone, found.confidence)
    spans = pa.StructArray.from_arrays([pa.array(c, f.type) for c, f in zip(columns, SPAN, strict=True)], fields=SPAN)
    return pa.ListArray.from_arrays(pa.array(found.offsets, pa.int32()), spans)
