"""Quick tests that spare nearly every text the slow expressions."""

from functools import cache, cached_property

import numpy as np
import re2

from skilltide_core.folding import fold, fold_table

#: From this length on, NumPy folds a text sooner than `fold` does.
_LONG = 40


class Hints:
    """RE2 expressions, all looked for in one pass over the folded text."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    @cached_property
    def _set(self) -> re2.Set:
        expressions = re2.Set.SearchSet()
        for pattern in self._patterns:
            expressions.Add(pattern)
        expressions.Compile()
        return expressions

    def found_in(self, text: str) -> list[int]:
        """The positions of the patterns that match."""
        if len(text) < _LONG:
            folded = fold(text)
        else:
            units = np.frombuffer(text.encode("utf-16-le", "replace"), np.uint16)
            folded = _folded_units().take(units).tobytes().decode("utf-16-le")
        return self._set.Match(folded.encode(errors="replace")) or []


@cache
def _folded_units() -> np.ndarray:
    return np.frombuffer(fold_table().encode("utf-16-le", "surrogatepass"), np.uint16)
