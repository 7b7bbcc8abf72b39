"""Plain text."""

import pyarrow as pa

from skilltide_core.postings.fields.contacts import mask_contacts


def clean_text(typed: str) -> str | None:
    return mask_contacts(typed.replace("\r\n", "\n")).strip() or None


def clean_texts(texts: pa.Array) -> pa.Array:
    return pa.array([text and clean_text(text) for text in texts.to_pylist()], pa.string())
