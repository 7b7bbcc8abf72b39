"""A text as the job words in it. Names, places, numbers and single characters are not in the vocabulary."""

import re
from collections.abc import Iterable, Sequence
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
class Gist:
    """The job that a title and a text describe together, in three unit vectors."""

    direction: np.ndarray
    #: The same, from the words that agree with it: an aside or a list of benefits counts for little.
    core: np.ndarray
    #: The square root of each occupation's probability.
    occupations: np.ndarray


@dataclass(frozen=True)
class Words:
    numbers: dict[str, int]
    idf: np.ndarray
    #: int8 [words, dimensions], and the size of one unit in each row.
    vectors: np.ndarray
    steps: np.ndarray
    #: [occupations, dimensions + 1]: logistic regression on a direction, with the intercept last.
    occupations: np.ndarray
    occupation_names: Sequence[str] = ()

    def known(self, words: Iterable[str]) -> np.ndarray:
        return np.array(sorted(set(map(self.numbers.get, words)) - {None}), np.intp)  # type: ignore[type-var]

    def bag(self, text: str) -> Bag:
        words = self.known(chain(*split_words(text)))
        return Bag(words, _unit(self.steps[words] @ self.vectors[words].astype(float)))

    def gist(self, title: Bag, text: Bag) -> Gist:
        direction = _unit(title.vector + text.vector)
        words = np.array(sorted({*title.words.tolist(), *text.words.tolist()}), np.intp)
        rows = self.vectors[words].astype(float)
        agreement = np.maximum(rows @ direction, 0) ** 2 / np.einsum("ij,ij->i", rows, rows)
        odds = np.exp(self.occupations @ np.append(direction, 1))
        return Gist(direction, _unit(agreement * self.steps[words] @ rows), np.sqrt(odds / odds.sum()))

    def directions(self, words: np.ndarray) -> np.ndarray:
        rows = self.vectors[words].astype(float)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.sqrt(vector @ vector) or 1)


@cache
def load_words() -> Words:
    arrays = read_weights(FOLDER, card := read_card(FOLDER))
    words = arrays["words"].tobytes().decode().split()
    idf, steps, occupations = (arrays[name].astype(float) for name in ("idf", "steps", "occupations"))
    return Words(
        dict(zip(words, range(len(words)), strict=True)), idf, arrays["vectors"], steps, occupations, card.labels
    )
