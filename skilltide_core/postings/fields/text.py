"""Free text as it is stored: plain, without the vendor's watermark, and with contact details masked."""

from functools import lru_cache

from skilltide_core.postings.fields import contacts, watermark
from skilltide_core.postings.fields.blanks import is_blank
from skilltide_core.postings.fields.hints import Hints
from skilltide_core.postings.fields.markup import plain_text

_HINTS = Hints(watermark.HINT, *contacts.HINTS)
# Removing one thing can reveal another, such as a number that the watermark had split.
_PASSES = 4
#: Texts up to this length are labels, which come again and again.
_LABEL = 100


def clean_text(typed: str) -> str | None:
    """Case, width and script are left as typed. None if nothing is left, or only a word such as `Null`."""
    return _clean_label(typed) if len(typed) <= _LABEL else _clean(typed)


def _clean(typed: str) -> str | None:
    text = plain_text(typed)
    for _ in range(_PASSES):
        if not _HINTS.found_in(text) or (cleaned := contacts.mask_contacts(watermark.without_watermark(text))) == text:
            break
        text = plain_text(cleaned)
    return None if is_blank(text) else text


_clean_label = lru_cache(maxsize=2**15)(_clean)
