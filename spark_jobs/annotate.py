"""Segment and tag each text that this model has not yet seen."""

import logging
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import functions as F

from ner.skills import fold_term
from ner.tagging import Tagger, choose_device, load_tagger, model_folder, tagger_id
from skilltide_core.settings import Settings
from skilltide_core.warehouse.tables import ANNOTATIONS, OBSERVATIONS, PART, SPAN
from spark_jobs.frames import spark_schema, without
from spark_jobs.job import Job
from spark_jobs.session import is_local, on_workers

log = logging.getLogger("skilltide")

#: Texts are tagged and committed in rounds of this many for each core. A crash loses only the round in hand.
ROUND_TEXTS_PER_CORE = 30_000
TEXTS_PER_FILE = 5_000
#: Loading the model in one more worker takes as long as tagging this many texts.
_LEAST_TEXTS_PER_TASK = 500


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
    texts = frames.read(OBSERVATIONS, files).where(F.isnotnull("text_id")).select("text_id", "description")
    tagged = frames.read(ANNOTATIONS, job.files(ANNOTATIONS, [run.model]))
    pending = frames.stage(without(texts, tagged, ["text_id"]).dropDuplicates(["text_id"]), TEXTS_PER_FILE)
    sizes = {path: pq.read_metadata(path).num_rows for path in pending}
    tag = partial(tag_batches, model=on_workers(settings, "model"), device=run.device)
    finished = 0
    for paths in _rounds(sizes, frames.cores * ROUND_TEXTS_PER_CORE):
        count = sum(sizes[path] for path in paths)
        tasks = min(frames.cores, 1 + count // _LEAST_TEXTS_PER_TASK)
        batch = frames.read_paths(paths, texts.schema).repartition(tasks, "text_id")
        spans = batch.mapInArrow(tag, spark_schema(*ANNOTATIONS.schema)).withColumn(PART, F.lit(run.model))
        job.commit(ANNOTATIONS, frames.write(ANNOTATIONS, spans))
        finished += count
        log.info("  %s of %s new texts tagged on %s", f"{finished:,}", f"{sum(sizes.values()):,}", run.device)


def _rounds(sizes: dict[Path, int], limit: int) -> Iterator[list[Path]]:
    paths: list[Path] = []
    held = 0
    for path, size in sizes.items():
        paths.append(path)
        held += size
        if held >= limit:
            yield paths
            paths, held = [], 0
    if held:
        yield paths


def tag_batches(batches: Iterable[pa.RecordBatch], model: Path | None, device: str) -> Iterator[pa.RecordBatch]:
    """Runs in a worker, which loads the model once and keeps it."""
    context = TaskContext.get()
    if context and (gpu := context.resources().get("gpu")):
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu.addresses[0]
    tagger = load_tagger(model_folder(model), choose_device(device))
    alone: dict[str, str] = {}
    for batch in batches:
        yield pa.record_batch(
            [batch["text_id"], _spans(tagger, batch["description"].to_pylist(), alone)], ANNOTATIONS.schema
        )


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
