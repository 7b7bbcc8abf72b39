"""Postings from documents, such as MongoDB's."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from skilltide_core.postings.flatten import document_row
from skilltide_core.postings.normalise import normalise
from skilltide_core.postings.record import ReadOptions


def read_documents(
    documents: Sequence[Mapping[str, Any]], file: str, rows: Sequence[int], options: ReadOptions
) -> pa.RecordBatch:
    """One posting or reject for each document, with the schema `READ`. None depends on its neighbours."""
    overrides = tuple(options.columns.items())
    found = [document_row(row, document, overrides, utc=True) for row, document in zip(rows, documents, strict=True)]
    return normalise(found, file, options)
