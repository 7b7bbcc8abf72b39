"""Loads history: a range of days from MongoDB (`first_day` and `last_day`), or a `folder` of dumps.

Each chunk is published when it is done, and nightly runs go ahead between chunks. To resume, clear the failed chunks.
"""

from typing import Any

import skilltide_command as skilltide
from airflow.sdk import DAG, Param, conf, get_current_context, task
from skilltide_chunks import Chunk, cut
from skilltide_turns import ANNOTATE_QUEUE, beginning_a_run, is_my_turn


@task(retries=0)
def plan() -> list[Chunk]:
    return cut(get_current_context()["params"], conf.getint("core", "max_map_length"))


@beginning_a_run(queue=ANNOTATE_QUEUE, map_index_template="{{ label }}")
def load(chunk: Chunk) -> bool:
    get_current_context()["label"] = chunk["label"]
    if not is_my_turn():
        return False
    skilltide.run("run", chunk["inputs"], chunk["options"])
    return True


def _optional(description: str, **schema: Any) -> Param:
    return Param(None, description=description, **{"type": ["null", "string"]} | schema)


with DAG(
    "skilltide_backfill",
    description="Load a range of days from MongoDB, or a folder of dumps",
    doc_md=__doc__,
    schedule=None,
    is_paused_upon_creation=False,
    default_args={"retries": 2},
    params={
        "first_day": _optional("MongoDB: the first day of crawling to take, in Asia/Shanghai.", format="date"),
        "last_day": _optional("MongoDB: the last day of crawling to take.", format="date"),
        "chunk_days": Param(30, type="integer", minimum=1, description="MongoDB: days in one chunk."),
        "folder": _optional("A folder of dumps, in place of MongoDB."),
        "chunk_megabytes": Param(500, type="number", exclusiveMinimum=0, description="Folder: the size of one chunk."),
        "crawled_on": _optional("Folder: the day of the crawl, which dates values such as 3天前.", format="date"),
        "source": _optional("Folder: the board that the postings came from."),
        "encoding": _optional("Folder: the encoding of text files."),
        "map": _optional("Folder: FIELD=COLUMN, one a line.", type=["null", "array"], items={"type": "string"}),
    },
    tags=["skilltide"],
):
    load.expand(chunk=plan())
