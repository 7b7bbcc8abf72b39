"""Contact masking."""

import re


def mask_contacts(text: str) -> str:
    return re.sub(r"(?<!\d)1[3-9]\d{9}(?!\d)", "[phone]", text)
