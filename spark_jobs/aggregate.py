"""Name the skills of the originals that are new, and count again the partitions whose originals changed."""

import logging
from collections.abc import Collection
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ner.skills import SkillNames, load_skill_names
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.delta import DataFile
from skilltide_core.warehouse.tables import (
    ANNOTATIONS,
    CELL,
    PART,
    POSTING_SKILLS,
    POSTINGS,
    SKILL_ALIASES,
    SKILL_COUNTS,
    SKILL_SUMS,
)
from spark_jobs.counts import Partition, recount
from spark_jobs.files import FILE, ROW
from spark_jobs.frames import Frames, Saved
from spark_jobs.job import Job

log = logging.getLogger("skilltide")


def aggregate(job: Job) -> None:
    run, base = job.run, job.base
    names = load_skill_names(job.settings.skill_aliases)
    run.skill_rules = names.fingerprint
    # A warehouse of format 1 has counts and no sums.
    is_whole = bool(job.files(SKILL_SUMS) or not job.files(SKILL_COUNTS))
    is_reusable = is_whole and (run.model, run.skill_rules) == (base.model, base.skill_rules)
    if base.postings and run.skill_rules != base.skill_rules:
        log.info("  The skill names have changed, so all history is counted again.")
    if not is_reusable:
        stored = job.warehouse.stored(SKILL_ALIASES)
        run.versions[SKILL_ALIASES.name] = stored.replace_rows([{"content": names.user_content}])
    added = job.added(POSTINGS) if is_reusable else job.files(POSTINGS)
    removed = job.changed(POSTINGS) - added
    if not added and not removed:
        return

    frames, parts = job.frames, {file.part for file in added | removed}
    unnamed = _originals(frames, added)
    if is_reusable and removed:
        # Most rows of a rewritten file are as they were, or differ only in what is not counted.
        before = _originals(frames, removed).toDF("posting_id", PART, "old_text", "old_cell")
        paired = unnamed.join(before, ["posting_id", PART], "full")
        changes, size = frames.saved(paired.where("NOT (text_id <=> old_text AND cell <=> old_cell)"))
        if not size:
            return
        parts = {row[PART] for row in changes.select(PART).distinct().collect()}
        unnamed = changes.where("NOT text_id <=> old_text")
    named = _name_skills(job, frames.saved(unnamed.select("posting_id", PART, "text_id").dropna()), names)
    sources = (job.files(POSTINGS), job.files(POSTING_SKILLS) if is_reusable else (), named)
    recount(job, [Partition(part, *([f for f in files if f.part == part] for files in sources)) for part in parts])


def _originals(frames: Frames, files: Collection[DataFile]) -> DataFrame:
    originals = frames.read(POSTINGS, files).where(F.isnull("duplicate_of"))
    cell = F.xxhash64(*(value for name in CELL for value in (F.isnull(name), F.col(name))))
    return originals.select("posting_id", PART, "text_id", cell.alias("cell"))


def _name_skills(job: Job, postings: Saved, names: SkillNames) -> list[DataFile]:
    """Scratch files of each posting with `skills`: the distinct canonical names and types of the spans in its text."""
    frames, tagged = job.frames, job.files(ANNOTATIONS, [str(job.run.model)])
    spans = frames.read(ANNOTATIONS, tagged).select("text_id", FILE, ROW)
    wanted = frames.saved(postings.rows.join(spans, "text_id").drop("text_id"))
    if wanted.size < postings.size:
        raise SkilltideError("Some postings have not been tagged with this run's model.", "Run annotate again.")
    schema, name = pa.schema([ANNOTATIONS.schema.field("spans")]), partial(_with_skills, names=names)
    return frames.gather(wanted, tagged, schema, (PART, "posting_id"), frames.outlet().write_parts, name)


def _with_skills(postings: pa.Table, names: SkillNames) -> pa.Table:
    skills = distinct_skills(postings["spans"].combine_chunks(), names)
    return postings.drop_columns("spans").append_column("skills", skills)


def distinct_skills(spans: pa.ListArray, names: SkillNames) -> pa.ListArray:
    """For each list of spans, its skills. A posting that names a skill five times is still one vacancy."""
    terms = map(spans.flatten().field, ("text", "type", "type_alone"))
    spelt = pc.binary_join_element_wise(*terms, "\x1f").dictionary_encode()
    numbers: dict[tuple[str, str], int] = {}
    skill_of_term = np.full(len(spelt.dictionary), -1)
    for index, term in enumerate(spelt.dictionary.to_pylist()):
        text, span_type, type_alone = term.rsplit("\x1f", 2)
        if (skill := names.resolve(text, span_type)) and skill.name:
            skill_of_term[index] = numbers.setdefault((skill.name, skill.type or type_alone), len(numbers))
    mentioned, width = skill_of_term[spelt.indices.to_numpy()], max(len(numbers), 1)
    pairs = np.sort((pc.list_parent_indices(spans).to_numpy() * width + mentioned)[mentioned >= 0])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # Many times as quick as `np.unique`.
    skills = pa.array(list(numbers), pa.struct([("skill", pa.string()), ("type", pa.string())]))
    offsets = np.searchsorted(pairs // width, np.arange(len(spans) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, skills.take(pairs % width))
