"""Experience."""

import re


def parse_experience(typed: str) -> float | None:
    found = re.search(r"(\d+)(-\d+)?年", typed)
    return float(found[1]) if found else None
