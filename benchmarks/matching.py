"""The shipped ranker beside the published autoencoder and character TF-IDF.

python -m benchmarks.matching DATA [--plot FILE.png]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score, roc_auc_score, roc_curve

from benchmarks.matching_training import (
    PAIRS,
    PRIOR,
    WRITTEN_ON,
    Pairs,
    features,
    fit_weights,
    graded_pairs,
    training_postings,
)
from skilltide.matching.resumes import Reader
from skilltide.matching.scoring import load_weights
from skilltide_core.settings import Settings

FOLDS, HELD_OUT, PLOTTED_OCCUPATIONS = 8, 400, 8


def report(name: str, pairs: Pairs, scores: np.ndarray) -> None:
    """AUC is of grade 2 against the rest, over all pairs. nDCG@5 is given with gains of 0, 1, 3 and of 0, 1, 2."""
    own = [pairs.groups == group for group in np.unique(pairs.groups)]
    steep, even = (
        np.mean([ndcg_score([gains[rows]], [scores[rows]], k=5) for rows in own])
        for gains in (2**pairs.grades - 1, pairs.grades)
    )
    print(f"{name:42} AUC {roc_auc_score(pairs.grades == 2, scores):.3f}  nDCG@5 {steep:.3f} ({even:.3f})", flush=True)


def cross_validated(pairs: Pairs) -> np.ndarray:
    table, scores = features(pairs), np.zeros(len(pairs.grades))
    for fold in range(FOLDS):
        held = pairs.groups % FOLDS == fold
        scores[held] = table[held] @ fit_weights(table[~held], pairs.grades[~held])
    return scores


def shipped(pairs: Pairs) -> np.ndarray:
    return features(pairs) @ [load_weights()[name] for name in PRIOR]


def character_tfidf(pairs: Pairs, corpus: list[dict]) -> np.ndarray:
    def texts(postings: list[dict]) -> list[str]:
        return [f"{posting['title']}\n{posting['description']}" for posting in postings]

    vectoriser = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True, min_df=2).fit(texts(corpus))
    return np.ravel(vectoriser.transform(pairs.resumes).multiply(vectoriser.transform(texts(pairs.postings))).sum(1))


def published(pairs: Pairs, corpus: list[dict]) -> tuple[np.ndarray, np.ndarray]:
    """The pairs' scores, and the vector of each posting of the corpus."""
    from benchmarks.matching_autoencoder import AutoencoderMatcher

    reader = Reader(Settings(), WRITTEN_ON)

    def skills(postings: list[dict]) -> list[set[str]]:
        found = reader.extractor.skills([posting["description"] for posting in postings])
        return [{mention["skill"] for mention in mentions} for mentions in found]

    asked, started = skills(corpus), time.process_time()
    model = AutoencoderMatcher(asked[HELD_OUT:])
    print(f"The autoencoder: {len(model.columns):,} skills, trained in {time.process_time() - started:.0f} CPU seconds")
    print(f"  AUC on made pairs against random negatives {roc_auc_score(*model.against_random(asked[:HELD_OUT])):.3f}")
    held = {text: reader.resume(text).skills for text in set(pairs.resumes)}
    return model.scores([held[text] for text in pairs.resumes], skills(pairs.postings)), model.vectors(asked)


def plot(path: Path, pairs: Pairs, scores: dict[str, np.ndarray], vectors: np.ndarray, corpus: list[dict]) -> None:
    from matplotlib.figure import Figure

    figure = Figure((11, 5), layout="constrained")
    left, right = figure.subplots(1, 2)
    points, occupations = PCA(2).fit_transform(vectors), np.array([posting["occupation"] for posting in corpus])
    names, counts = np.unique(occupations, return_counts=True)
    for name in names[np.argsort(-counts)[:PLOTTED_OCCUPATIONS]]:
        left.scatter(*points[occupations == name].T, s=5, alpha=0.6, label=name)
    left.set(title="Postings' autoencoder vectors", xlabel="First component", ylabel="Second component")
    left.legend(markerscale=3)
    for name, values in scores.items():
        wanted = pairs.grades == 2
        right.plot(*roc_curve(wanted, values)[:2], label=f"{name}, AUC {roc_auc_score(wanted, values):.3f}")
    right.set(title="Grade 2 against the rest", xlabel="False positive rate", ylabel="True positive rate")
    right.legend()
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--plot", type=Path)
    given = parser.parse_args()
    own, pairs = graded_pairs(PAIRS, given.data), graded_pairs(given.data / "matching/dev.jsonl", given.data)
    report("Shipped, cross-validated on its own pairs", own, cross_validated(own))
    corpus = sorted(training_postings(given.data), key=lambda posting: posting["id"])
    scores = {"Shipped": shipped(pairs), "Character TF-IDF": character_tfidf(pairs, corpus)}
    scores["Published autoencoder"], vectors = published(pairs, corpus)
    for name, values in scores.items():
        report(name, pairs, values)
    if given.plot:
        plot(given.plot, pairs, scores, vectors, corpus)


if __name__ == "__main__":
    main()
