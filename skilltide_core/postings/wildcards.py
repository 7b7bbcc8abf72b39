"""The shell-style patterns in `data/`."""

import re
from collections.abc import Iterable
from fnmatch import translate


def wildcards(patterns: Iterable[str]) -> re.Pattern[str]:
    """One expression whose `match` accepts what any of the patterns does."""
    return re.compile("|".join(map(translate, patterns)))
