"""A text as the job words in it. Names, places, numbers and single characters are not in the vocabulary."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import rjieba

from ner.folder import read_card, read_weights
from skilltide.matching.terms import DATA
from skilltide_core.folding import fold

ARCHITECTURE = "word-vectors"
FOLDER = DATA.with_name("models") / "words"
_LATIN = re.compile(r"[a-z][a-z0-9]*[+#]*")
_HAN_RUN = re.compile("[\u3400-\u9fff]{2,}")


def split_words(text: str) -> tuple[list[str], Iterable[str]]:
    """Latin words, and dictionary words with the shorter ones inside them: 软件测试 holds 测试.

    Then each two neighbours joined, for the terms that the dictionary lacks: 后端, 大模型.
    """
    folded = fold(text)
    han = rjieba.cut_for_search(" ".join(_HAN_RUN.findall(folded)), False)
    return _LATIN.findall(folded) + han, map(str.__add__, han, han[1:])


@dataclass(frozen=True)
class Bag:
    """The distinct known words of a text, and its direction among jobs: a unit vector, or zeros if it has no word."""

    words: np.ndarray
    vector: np.ndarray


@dataclass(frozen=True)
class Words:
    numbers: dict[str, int]
    idf: np.ndarray
    #: int8 [words, dimensions], and the size of one unit in each row.
    vectors: np.ndarray
    steps: np.ndarray

    def known(self, words: Iterable[str]) -> np.ndarray:
        return np.array(sorted(map(self.numbers.__getitem__, self.numbers.keys() & words)), np.intp)

    def bag(self, text: str) -> Bag:
        words = self.known(chain(*split_words(text)))
        total = self.steps[words] @ self.vectors[words].astype(float)
        return Bag(words, total / (np.linalg.norm(total) or 1))

    def directions(self, words: np.ndarray) -> np.ndarray:
        rows = self.vectors[words].astype(float)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@cache
def load_words() -> Words:
    arrays = read_weights(FOLDER, read_card(FOLDER))
    words = arrays["words"].tobytes().decode().split()
    idf, steps = (arrays[name].astype(float) for name in ("idf", "steps"))
    return Words(dict(zip(words, range(len(words)), strict=True)), idf, arrays["vectors"], steps)
