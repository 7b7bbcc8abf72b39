"""The texts that a user hands to `extract` and `classify`, checked."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skilltide_core.errors import SkilltideError

if TYPE_CHECKING:
    import pandas as pd


def given_texts(texts: Any, function: str, remedy: str) -> "tuple[pd.Index, list[str]]":
    """Each text's position, or its index label in a Series, and the texts. A missing one is empty."""
    import pandas as pd

    if isinstance(texts, bytes | Mapping | pd.DataFrame) or not isinstance(texts, Iterable):
        raise SkilltideError(f"{function}() cannot read a {type(texts).__name__}.", remedy)
    given = pd.Series([texts] if isinstance(texts, str) else list(texts), dtype=object)
    strings = given.where(given.notna(), "").tolist()
    if odd := [text for text in strings if not isinstance(text, str)]:
        raise SkilltideError(f"{function}() reads strings, but one of the texts is a {type(odd[0]).__name__}.", remedy)
    return (texts if isinstance(texts, pd.Series) else given).index.to_flat_index(), strings


def refuse_file_name(text: str, remedy: str) -> None:
    """Otherwise the name itself would be read, and the answer would look like the file's."""
    # Unlike Path.is_file, this does not raise on a long text.
    if Path(text).suffix and os.path.isfile(text):  # noqa: PTH113
        raise SkilltideError(f"{text} is a file, not a text.", f"To read its postings: {remedy}")
