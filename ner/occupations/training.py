"""From labelled postings to a calibrated classifier. Needs the `train` extra."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import xxhash
from torch.nn import functional

from ner.occupations.classifier import Classifier
from ner.occupations.grams import Texts, read_grams
from ner.occupations.learning import Linear, Vectors, learn, vectorise
from ner.occupations.vocabulary import VIEWS, Vocabulary, build_vocabulary
from skilltide_core.errors import SkilltideError

#: The vocabulary shrinks as labels grow, so that a model never has more weights than this.
MOST_WEIGHTS, MOST_TERMS = 24_000_000, 140_000
_MOST_SCORES = 2_000_000
_FOLDS = 5
_LEAST_VISITS = 10_000


@dataclass(frozen=True)
class Recipe:
    terms: int = MOST_TERMS
    epochs: int = 5
    rate: float = 1.0
    least_confidence: float = 0.0


def train_classifier(
    labels: Sequence[str],
    columns: Sequence[Texts],
    recipe: Recipe,
    groups: Sequence[str | None] | None = None,
    device: str = "cpu",
) -> Classifier:
    """Learns from four fifths of the groups, measures and calibrates on the rest, then learns afresh from all.

    `columns` are the titles, the descriptions and perhaps the employers. By default a group is the copies of one
    posting, which would otherwise flatter the accuracy. A posting whose group is None is never held out.
    """
    names = sorted(set(labels))
    targets = np.searchsorted(np.array(names, object), np.array(labels, object))
    batches = list(read_grams(*columns))
    vocabulary = build_vocabulary(batches, min(recipe.terms, MOST_WEIGHTS // len(names)))
    vectors = vectorise(batches, vocabulary)
    readable = vectors.lengths.sum(1) > 0
    if len(set(targets[readable])) < 2:
        raise SkilltideError("Fewer than two categories have a title or description to learn from.")
    groups = groups or [text or title for title, text in zip(*columns[:2], strict=True)]
    held = readable & (folds_of(groups, _FOLDS) == 0)

    def learned(chosen: np.ndarray) -> Linear:
        network, rows = Linear(len(vocabulary), len(names)).to(device), np.flatnonzero(chosen)
        epochs = max(recipe.epochs, min(_LEAST_VISITS // len(rows), 50))
        learn(network, vectors, targets, np.tile(rows, epochs), recipe.rate)
        return network

    settings: dict[str, Any] = {"least_confidence": recipe.least_confidence, "postings": int(readable.sum())}
    calibration = np.ones((1 << len(VIEWS), len(VIEWS) + 1), np.float32)
    if 0 < held.sum() < readable.sum():
        trial, rows = learned(readable & ~held), np.flatnonzero(held).tolist()
        calibrating = np.array(rows[:: 1 + len(rows) * len(names) // _MOST_SCORES])
        scores = scores_of(trial, vectors[calibrating])
        calibration = calibrate(scores, vectors.lengths[calibrating] > 0, targets[calibrating])
        guesses, confidence = finished(trial, vocabulary, names, calibration, {}).classify(
            *([column[row] for row in rows] for column in columns)
        )
        right = np.array([guess == labels[row] for guess, row in zip(guesses, rows, strict=True)])
        sure, commonest = confidence >= recipe.least_confidence, np.bincount(targets[rows]).max()
        shares = {"accuracy": right.mean(), "majority": commonest / len(rows)}
        if recipe.least_confidence:
            shares |= {"answered": sure.mean(), "accuracy_when_answered": right[sure].mean()}
        settings |= {"held_out": len(rows)} | {name: round(float(share), 4) for name, share in shares.items()}
    return finished(learned(readable), vocabulary, names, calibration, settings)


def folds_of(groups: Sequence[str | None], count: int) -> np.ndarray:
    """A fold for each group, the same in any order, and -1 for None."""
    keys = (group and group.encode(errors="replace") for group in groups)
    return np.array([xxhash.xxh3_64_intdigest(key) % count if key else -1 for key in keys])


def scores_of(network: Linear, vectors: Vectors) -> torch.Tensor:
    """[postings, views + 1, labels]: each view's scores, then the bias."""
    bias = network.bias.detach().cpu().expand(len(vectors), 1, -1)
    return torch.cat([network.view_scores(vectors), bias], 1)


def calibrate(scores: torch.Tensor, present: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each set of views, the scales under which held-out labels are likeliest, given those views alone."""
    calibration = np.ones((1 << len(VIEWS), len(VIEWS) + 1), np.float32)
    for views in range(1, 1 << len(VIEWS)):
        shown = [view for view in range(len(VIEWS)) if views >> view & 1]
        rows = np.flatnonzero(present[:, shown].all(1))
        parts = [*shown, len(VIEWS)]
        if len(rows):
            calibration[views, parts] = _likeliest_scales(scores[rows][:, parts], torch.from_numpy(targets[rows]))
    return calibration


def _likeliest_scales(scores: torch.Tensor, targets: torch.Tensor) -> np.ndarray:
    logarithms = torch.zeros(scores.shape[1], 1, requires_grad=True)
    optimiser = torch.optim.LBFGS([logarithms], max_iter=12, line_search_fn="strong_wolfe")

    def loss_of() -> torch.Tensor:
        optimiser.zero_grad()
        loss = functional.cross_entropy((scores * logarithms.exp()).sum(1), targets, reduction="sum")
        # The penalty keeps a few held-out postings, all guessed right, from making the model certain.
        loss = (loss + 2 * logarithms.square().sum()) / len(targets)
        loss.backward()
        return loss

    optimiser.step(loss_of)
    return logarithms.detach().exp().numpy().ravel()


def finished(
    network: Linear, vocabulary: Vocabulary, labels: list[str], calibration: np.ndarray, settings: dict[str, Any]
) -> Classifier:
    """The network with its weights rounded to 8 bits."""
    weights = network.weights.detach().cpu().numpy() * vocabulary.idf[:, None]
    steps = np.maximum(np.abs(weights).max(1) / 126, 1e-4).astype(np.float16)
    rounded = np.rint(weights / steps[:, None]).astype(np.int8)
    return Classifier(labels, vocabulary, rounded, steps, network.bias.detach().cpu().numpy(), calibration, settings)
