"""Free text as it is stored: plain, without the vendor's watermark, and with contact details masked."""

from functools import cache
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skilltide_core.folding import fold_table
from skilltide_core.postings.fields import contacts, markup, watermark
from skilltide_core.postings.fields.blanks import is_blank

# Removing one thing can reveal another, such as a number that the watermark had split.
_PASSES = 4


def clean_text(typed: str) -> str | None:
    """Case, width and script are left as typed. None if nothing is left, or only a word such as `Null`."""
    text = markup.plain_text(typed)
    for _ in range(_PASSES):
        cleaned = contacts.mask_contacts(watermark.without_watermark(text))
        if cleaned == text:
            break
        text = markup.plain_text(cleaned)
    return None if is_blank(text) else text


def clean_texts(texts: pa.Array) -> pa.Array:
    """`clean_text` of each string, but quicker: one RE2 scan finds the few that need more than their spaces tidied."""
    tidied = [markup.tidy_spaces(text or "") for text in texts.to_pylist()]
    folded = pa.array(_fold_all(tidied), pa.large_string())
    suspect = pc.match_substring_regex(folded, "|".join((markup.HINT, watermark.HINT, *contacts.HINTS))).to_pylist()
    cleaned = [
        clean_text(text) if needs_more else None if is_blank(text) else text
        for text, needs_more in zip(tidied, suspect, strict=True)
    ]
    return pa.array(cleaned, pa.large_string() if pa.types.is_large_string(texts.type) else pa.string())


@cache
def _fold_points() -> np.ndarray:
    return np.frombuffer(fold_table().encode("utf-16-le", "surrogatepass"), np.uint16)


def _fold_all(texts: list[str]) -> list[str]:
    """`fold` of each text, in one table look-up."""
    points = np.frombuffer("".join(texts).encode("utf-16-le"), np.uint16)
    joined = _fold_points().take(points).tobytes().decode("utf-16-le")
    return [joined[start:end] for start, end in pairwise(accumulate(map(len, texts), initial=0))]
