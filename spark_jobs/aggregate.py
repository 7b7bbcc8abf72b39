"""Count postings and skills, for the partitions of `postings` that changed."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ner.skills import SkillNames, load_skill_names
from skilltide_core.errors import SkilltideError
from skilltide_core.warehouse.tables import (
    ANNOTATIONS,
    CELL,
    PART,
    POSTING_COUNTS,
    POSTING_SKILLS,
    POSTINGS,
    SKILL_COUNTS,
)
from spark_jobs.job import Job
from spark_jobs.long_tail import update_long_tail

log = logging.getLogger("skilltide")


def aggregate(job: Job) -> None:
    run, base = job.run, job.base
    names = load_skill_names(job.settings.skill_aliases)
    run.skill_rules = names.fingerprint
    files = job.changed(POSTINGS)
    if (run.model, run.skill_rules) != (base.model, base.skill_rules):
        files |= job.files(POSTINGS)
        if base.postings and run.skill_rules != base.skill_rules:
            log.info("  The skill names have changed, so all history is counted again.")
    if not (parts := {file.part for file in files}):
        return

    frames = job.frames
    originals = frames.read(POSTINGS, job.files(POSTINGS, parts)).where(F.isnull("duplicate_of"))
    annotated = job.files(ANNOTATIONS, [str(run.model)])
    if job.files(POSTINGS, parts) == job.files(POSTINGS):
        annotations = frames.read(ANNOTATIONS, annotated)
    else:
        texts = originals.select("text_id")
        annotations = frames.read(ANNOTATIONS, frames.holding(ANNOTATIONS, annotated, texts)).join(
            texts, "text_id", "semi"
        )
    asked = frames.saved(name_skills(originals, annotations, names))
    for table, rows in (
        (POSTING_SKILLS, asked.hint("rebalance", PART).select("posting_id", F.inline("skills"), PART)),
        (POSTING_COUNTS, count_postings(asked).repartition(PART)),
        # In order of skill, a file is smaller and quicker to sum.
        (SKILL_COUNTS, count_skills(asked).sortWithinPartitions(PART, "skill")),
    ):
        job.commit(table, frames.write(table, rows), remove=job.files(table, parts))
    update_long_tail(job, parts)


def count_postings(asked: DataFrame) -> DataFrame:
    return asked.groupBy(PART, *CELL).agg(
        F.count("*").alias("postings"), F.count_if("has_text").alias("postings_with_text")
    )


def count_skills(asked: DataFrame) -> DataFrame:
    """Postings that ask for each skill, per month, source, city, industry and occupation."""
    # Shuffling postings and not their mentions is far cheaper, and ranges keep a partition in few files.
    mentions = asked.repartitionByRange(PART, *CELL).select(PART, *CELL, F.inline("skills"))
    return mentions.groupBy(PART, *CELL, "skill", "type").agg(F.count("*").alias("postings"))


def name_skills(originals: DataFrame, annotations: DataFrame, names: SkillNames) -> DataFrame:
    """Each posting with `skills`: the distinct canonical names and types of the spans in its text."""
    terms = F.arrays_zip("spans.text", "spans.type", "spans.type_alone")
    found = annotations.select("text_id", terms.alias("terms"))
    postings = originals.join(found, "text_id", "left").select(
        "posting_id", PART, *CELL, F.isnotnull("text_id").alias("has_text"), "terms"
    )
    skills = F.lit(None).cast("array<struct<skill:string,type:string>>")
    schema = postings.drop("terms").withColumn("skills", skills).schema
    return postings.mapInArrow(partial(_name_batches, names=names), schema)


def _name_batches(batches: Iterable[pa.RecordBatch], names: SkillNames) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        terms = batch["terms"]
        if pc.any(pc.and_(batch["has_text"], terms.is_null())).as_py():
            raise SkilltideError("Some postings have not been tagged with this run's model.", "Run annotate again.")
        yield batch.drop_columns("terms").append_column("skills", distinct_skills(terms, names))


def distinct_skills(terms: pa.ListArray, names: SkillNames) -> pa.ListArray:
    """For each list of terms, its skills. A posting that names a skill five times is still one vacancy."""
    spelt = pc.binary_join_element_wise(*terms.flatten().flatten(), "\x1f").dictionary_encode()
    numbers: dict[tuple[str, str], int] = {}
    skill_of_term = np.full(len(spelt.dictionary), -1)
    for index, term in enumerate(spelt.dictionary.to_pylist()):
        text, span_type, type_alone = term.rsplit("\x1f", 2)
        if (skill := names.resolve(text, span_type)) and skill.name:
            skill_of_term[index] = numbers.setdefault((skill.name, skill.type or type_alone), len(numbers))
    mentioned, width = skill_of_term[spelt.indices.to_numpy()], max(len(numbers), 1)
    pairs = np.unique((pc.list_parent_indices(terms).to_numpy() * width + mentioned)[mentioned >= 0])
    skills = pa.array(list(numbers), pa.struct([("skill", pa.string()), ("type", pa.string())]))
    offsets = np.searchsorted(pairs // width, np.arange(len(terms) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, skills.take(pairs % width))
