"""Occupation classifiers side by side, for accuracy and speed: python -m benchmarks.occupations DATA"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from benchmarks import occupation_methods as methods
from benchmarks.baseline import baseline_speed
from ner.occupations import classify_together, load_classifier, load_industry_classifier
from ner.occupations.shipped import unseen_postings
from ner.occupations.training import Recipe, train_classifier

TIMED, BASELINE_TIMED, SKIP_GRAM_POSTINGS = 5000, 700, 12_000


def texts_of(postings: pd.DataFrame) -> list[str]:
    """For the methods that read one text. The title counts three times."""
    return ((postings.title + "\n") * 3 + postings.description).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--shipped-only", action="store_true", help="Train none of the other methods.")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    threadpool_limits(1)
    train, dev = (
        pd.read_json(arguments.data / "labels" / f"{name}.jsonl", lines=True, dtype=False) for name in ("train", "dev")
    )
    postings = unseen_postings(arguments.data)
    timed = postings.head(TIMED)
    baseline = baseline_speed(timed.description.head(BASELINE_TIMED).tolist())
    print(f"Baseline: {baseline:,.0f} characters for each CPU second.\n\n{'':52}accuracy  times the baseline")

    def report(name: str, predict: Callable[[pd.DataFrame], object], sample: pd.DataFrame = timed) -> None:
        accuracy = np.mean(np.array(predict(dev), object) == dev.occupation)
        began = time.process_time()
        predict(sample)
        speed = sample.description.str.len().sum() / (time.process_time() - began)
        print(f"{name:52}{accuracy:8.4f}{speed / baseline:8.1f}", flush=True)

    def columns(rows: pd.DataFrame) -> tuple[list[str], list[str]]:
        return rows.title.tolist(), rows.description.tolist()

    shipped, industry = load_classifier(), load_industry_classifier()

    def with_industry(rows: pd.DataFrame) -> list[str | None]:
        employers = list(rows.get("company", rows.title))
        return classify_together([shipped, industry], *columns(rows), employers)[0][0]

    report("Shipped", lambda rows: shipped.classify(*columns(rows))[0])
    report("Shipped, with the industry as well", with_industry)
    if not arguments.shipped_only:
        texts, labels = texts_of(train), train.occupation.tolist()
        plain = train_classifier(labels, columns(train), Recipe())
        report("The shipped design, from the labelled postings alone", lambda rows: plain.classify(*columns(rows))[0])
        vectors = methods.skip_grams(texts + texts_of(postings.head(SKIP_GRAM_POSTINGS)))
        for name, predict in {
            "Character TF-IDF, linear SVM": methods.character_svm(texts, labels),
            "Word TF-IDF, 15 nearest neighbours": methods.nearest_neighbours(texts, labels),
            "Skip-gram and plain TF-IDF, convolution": methods.published(texts, labels, vectors, by_class=False),
            "Published: skip-gram and class TF-IDF, convolution": methods.published(texts, labels, vectors),
        }.items():
            report(name, lambda rows, predict=predict: predict(texts_of(rows)), timed.head(1000))  # type: ignore[misc]

    print(f"\n{'Shipped, given':24}accuracy  mean confidence  share at 0.9 or more  their accuracy")
    titles, descriptions = columns(dev)
    nothing = [""] * len(dev)
    views = {"both": (titles, descriptions), "the title": (titles, nothing), "the description": (nothing, descriptions)}
    for name, given in views.items():
        guesses, confidence = shipped.classify(*given)
        right, sure = np.array(guesses, object) == dev.occupation, confidence >= 0.9
        print(
            f"{name:24}{right.mean():8.4f}{np.nanmean(confidence):17.3f}{sure.mean():22.3f}{right[sure].mean():16.3f}"
        )
    print(f"\nMeasured in training. Occupation: {shipped.settings}\nIndustry: {industry.settings}")


if __name__ == "__main__":
    main()
