"""The pipeline that a user would otherwise write.

A Spark UDF segments one posting at a time with `jieba.posseg` and tags it, and a `groupBy` counts the terms. Nothing is
normalised, masked, classified or matched with its reposts.
"""

import logging
import time
from functools import cache
from pathlib import Path

import jieba.posseg
from pyspark.sql import functions as F

from ner.tagging import Tagger, load_tagger
from skilltide_core.settings import Settings
from spark_jobs.session import spark_session


@cache
def _tagger(model: Path) -> Tagger:
    jieba.setLogLevel(logging.WARNING)
    return load_tagger(model, "cpu")


def skills(model: Path, text: str | None) -> list[str]:
    # The tagger segments again in Rust, which takes a thirtieth of this time.
    jieba.posseg.lcut(text or "")
    _tagger(model).forget()
    return list(set(_tagger(model).tag([text or ""]).text))


def seconds_taken(file: Path, model: Path) -> float:
    """Without Spark's start-up or the loading of models."""
    folder, workers = model.resolve(), {"spark.executorEnv.PYTHONPATH": str(Path(__file__).parents[1])}
    with spark_session(Settings(spark=workers), brief=True) as spark:
        postings = spark.read.csv(str(file), header=True, multiLine=True, escape='"')
        tag, tasks = F.udf(lambda text: skills(folder, text), "array<string>"), spark.sparkContext.defaultParallelism
        for rows in (postings.limit(20 * tasks), postings):  # The first pass loads the models into the workers.
            began = time.monotonic()
            month, skill = F.substring("posted_at", 1, 7).alias("month"), F.explode(tag("description")).alias("skill")
            asked = rows.repartition(tasks).select(month, "city", "industry", skill)
            asked.groupBy(asked.columns).count().write.format("noop").mode("append").save()
        return time.monotonic() - began
