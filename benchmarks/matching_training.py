"""Makes the matcher's two shipped files: its word vectors, and the weights of its features.

python -m benchmarks.matching_training words DATA WAREHOUSE
python -m benchmarks.matching_training weights DATA
"""

import argparse
import csv
import re
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow.parquet as pq
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ner.folder import write_model
from ner.skills.table import shipped_spellings
from skilltide.analyses.selection import select
from skilltide.matching import words
from skilltide.matching.personal import is_personal
from skilltide.matching.resumes import Reader
from skilltide.matching.scoring import WEIGHTS, Scorer
from skilltide.matching.vacancies import tagged
from skilltide_core.folding import fold
from skilltide_core.postings.fields.text import clean_text
from skilltide_core.settings import Settings

PER_OCCUPATION, PER_TITLE, LEAST_TEXTS = 7000, 12, 8
DIMENSIONS, EPOCHS, BATCH, SHARPNESS, RATE = 128, 5, 512, 12, 0.006

PAIRS = Path(__file__).with_name("matching_pairs.jsonl")
#: What 至今 means in the graded résumés.
WRITTEN_ON = date(2027, 1, 1)
#: The score that each grade should get.
TARGETS = np.array([0, 0.3, 1])
#: Weights start from these, keep their signs, and move only as far as the pairs push them. No graded pair states a city
#: or pay, so those two stay.
PRIOR = {
    **{"constant": -5, "same_direction": 3, "same_core": 2, "same_occupation": 1, "open_to_beginners": 0.5},
    **{"shared_words": 2, "title_covered": 1, "text_covered": 2},
    **{"skills_covered": 1, "skills_held": 0.2, "tools_missing": -0.2},
    **{"years_short": -2, "years_over": -1, "degree_short": -1, "rank_short": -0.5, "rank_over": -0.5},
    **{"not_a_student": -2, "still_a_student": -1, "other_city": -0.7, "pay_short": -1},
}
STIFFNESS = 0.5


class Pairs(NamedTuple):
    #: The number of each pair's résumé.
    groups: np.ndarray
    grades: np.ndarray
    resumes: list[str]
    postings: list[dict]


def read_lines(path: Path) -> list[dict]:
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def labelled_postings(data: Path) -> dict[str, dict]:
    return {row["id"]: row for name in ("train", "dev") for row in read_lines(data / f"labels/{name}.jsonl")}


def evaluated(data: Path) -> set[str]:
    """The postings that the evaluation set grades, which nothing here learns from."""
    return {key for row in read_lines(data / "matching/dev.jsonl") for key in row["grades"]}


def training_postings(data: Path) -> list[dict]:
    held_out = evaluated(data)
    return [row for row in read_lines(data / "labels/train.jsonl") if row["id"] not in held_out]


def titled_texts(data: Path, warehouse: Path) -> list[tuple[str, str]]:
    """Postings from every trade, less those that the evaluation set grades, and titles with employers' own tags."""

    def opening(text: str) -> str:
        return re.sub(r"\W", "", text[:200])[:60]

    postings = labelled_postings(data)
    held_out = {opening(postings[key]["description"]) for key in evaluated(data)}
    selection = select(warehouse=warehouse)
    rows = selection.snapshot.rows(f"""
        SELECT title, description FROM (
            FROM {selection.postings()} WHERE title IS NOT NULL
            QUALIFY row_number() OVER (PARTITION BY title ORDER BY posting_id) <= {PER_TITLE})
        QUALIFY row_number() OVER (PARTITION BY occupation ORDER BY posting_id) <= {PER_OCCUPATION}
        ORDER BY posting_id""")
    tags = pq.read_table(data / "reference/tagged_titles.parquet").to_pylist()
    return [
        *((title, text) for title, text in rows if opening(text) not in held_out),
        *((row["title"], f"{row['category']} {row['tags']}") for row in tags if row["title"]),
    ]


def train_words(pairs: Sequence[tuple[str, str]], labelled: list[dict]) -> None:
    """Word vectors whose sum over a description points to its title, and away from the other titles of a batch."""
    in_titles = Counter(pair for title in {title for title, _ in pairs} for pair in {*words.split_words(title)[1]})
    phrases = {pair for pair, count in in_titles.items() if count >= LEAST_TEXTS and " " not in pair}
    phrases |= {fold(spelling) for spelling, _, _ in shipped_spellings()}

    def terms(text: str) -> set[str]:
        single, joined = words.split_words(text)
        return {*map(sys.intern, single), *phrases.intersection(joined)}

    titles, texts = (list(map(terms, side)) for side in zip(*pairs, strict=True))
    counts = Counter(word for title, text in zip(titles, texts, strict=True) for word in title | text)
    common = (word for word, count in counts.items() if count >= LEAST_TEXTS and (len(word) > 1 or word in ("c", "r")))
    vocabulary = sorted(word for word in common if not is_personal(word))
    numbers = {word: number for number, word in enumerate(vocabulary)}
    idf = np.log(len(pairs) / np.array([counts[word] for word in vocabulary], np.float32))

    def matrix(bags: list[set[str]]) -> sparse.csr_array:
        rows = [[numbers[word] for word in sorted(bag) if word in numbers] for bag in bags]
        columns = np.array([number for row in rows for number in row])
        return sparse.csr_array((idf[columns], columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(idf)))

    _save_words(vocabulary, idf, _contrast(matrix(titles), matrix(texts)) * idf[:, None], labelled)


def _save_words(vocabulary: list[str], idf: np.ndarray, vectors: np.ndarray, labelled: list[dict]) -> None:
    steps = np.abs(vectors).max(1) / 127
    arrays = {"vectors": np.rint(vectors / steps[:, None]).astype(np.int8), "steps": steps, "idf": idf}
    known = words.Words(
        {word: n for n, word in enumerate(vocabulary)}, occupations=np.zeros((1, DIMENSIONS + 1)), **arrays
    )
    directions = [known.gist(known.bag(row["title"]), known.bag(row["description"])).direction for row in labelled]
    fitted = LogisticRegression(C=10, max_iter=200).fit(directions, [row["occupation"] for row in labelled])
    arrays["occupations"] = np.column_stack([fitted.coef_, fitted.intercept_]).astype(np.float32)
    arrays["words"] = np.frombuffer(" ".join(vocabulary).encode(), np.uint8)
    write_model(words.FOLDER, words.ARCHITECTURE, fitted.classes_.tolist(), {"words": len(idf)}, arrays, {})


def _contrast(titles: sparse.csr_array, texts: sparse.csr_array) -> np.ndarray:
    random = np.random.default_rng(0)
    # Latent semantic analysis is the start, so that a rare word begins near the words that it occurs with.
    vectors = np.ascontiguousarray(randomized_svd(normalize(titles + texts), DIMENSIONS, n_iter=2, random_state=0)[2].T)
    squares = np.full(len(vectors), 1e-3, np.float32)
    for epoch in range(EPOCHS):
        losses = []
        for rows in np.array_split(random.permutation(titles.shape[0]), titles.shape[0] // BATCH):
            both = sparse.vstack([titles[rows], texts[rows]], "csr")
            # Half of each description is hidden, so that no few words carry it.
            first = both.indptr[len(rows)]
            both.data[first:] *= random.random(both.nnz - first) < 0.5
            both.eliminate_zeros()
            sums = both @ vectors
            lengths = np.linalg.norm(sums, axis=1, keepdims=True) + 0.1
            units = sums / lengths
            left, right = np.split(units, 2)
            odds = np.exp(SHARPNESS * left @ right.T)
            error = odds / odds.sum(0) + odds / odds.sum(1, keepdims=True)
            losses.append(-np.log(error.diagonal() / 2).mean())
            error -= 2 * np.eye(len(rows), dtype=np.float32)
            pull = np.vstack([error @ right, error.T @ left])
            gradient = both.T @ ((pull - units * (pull * units).sum(1, keepdims=True)) / lengths)
            squares += (gradient**2).mean(1)
            vectors -= gradient * (RATE / np.sqrt(squares))[:, None]
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f}")
    return vectors


def graded_pairs(path: Path, data: Path) -> Pairs:
    postings = labelled_postings(data)
    rows = [
        (number, grade, row["resume"], postings[key])
        for number, row in enumerate(read_lines(path))
        for key, grade in row["grades"].items()
    ]
    groups, grades, resumes, graded = zip(*rows, strict=True)
    return Pairs(np.array(groups), np.array(grades), list(resumes), list(graded))


def features(pairs: Pairs) -> np.ndarray:
    """[pairs, features], in the order of `PRIOR`."""
    reader = Reader(Settings(), WRITTEN_ON)
    scorers = {text: Scorer(reader.resume(text), reader) for text in set(pairs.resumes)}
    rows = [(row["id"], {name: clean_text(row[name]) for name in ("title", "description")}) for row in pairs.postings]
    found = (scorers[text].features(vacancy) for text, vacancy in zip(pairs.resumes, tagged(rows, reader), strict=True))
    return np.array([[row[name] for name in PRIOR] for row in found], float)


def fit_weights(table: np.ndarray, grades: np.ndarray) -> np.ndarray:
    prior, targets = np.array(list(PRIOR.values())), TARGETS[grades]
    stiffness = STIFFNESS * (np.arange(len(prior)) > 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, moved = table @ weights, weights - prior
        value = (np.logaddexp(0, logits) - targets * logits).sum() + stiffness @ moved**2 / 2
        return value, table.T @ (special.expit(logits) - targets) + stiffness * moved

    # No weight may fall below a quarter of its start: having a skill, or the degree, must always help.
    bounds = [(start / 4, None) if start > 0 else (None, start / 4) for start in prior]
    return optimize.minimize(loss, prior, jac=True, bounds=bounds).x


def train_weights(data: Path) -> None:
    pairs = graded_pairs(PAIRS, data)
    weights = fit_weights(features(pairs), pairs.grades).round(3)
    with WEIGHTS.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("feature", "weight"), *zip(PRIOR, weights, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("words", "weights"))
    parser.add_argument("data", type=Path)
    parser.add_argument("warehouse", type=Path, nargs="?", default=Path("warehouse"))
    given = parser.parse_args()
    if given.what == "words":
        train_words(titled_texts(given.data, given.warehouse), training_postings(given.data))
    else:
        train_weights(given.data)


if __name__ == "__main__":
    main()
