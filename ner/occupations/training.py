"""From labelled postings to a calibrated classifier. Needs the `train` extra."""

from collections.abc import Sequence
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
_HELD_OUT_SHARE = 5
_LEAST_VISITS = 10_000


def train_classifier(
    labels: Sequence[str],
    titles: Texts,
    descriptions: Texts,
    employers: Texts | None = None,
    *,
    groups: Sequence[str] | None = None,
    terms: int = MOST_TERMS,
    epochs: int = 5,
    device: str = "cpu",
) -> Classifier:
    """Learns from four fifths of the groups, measures and calibrates on the rest, then learns afresh from all.

    By default a group is the copies of one posting, which would otherwise flatter the accuracy.
    """
    names, targets = np.unique(np.array(labels, object), return_inverse=True)
    batches = list(read_grams(titles, descriptions, employers))
    vocabulary = build_vocabulary(batches, min(terms, MOST_WEIGHTS // len(names)))
    vectors = vectorise(batches, vocabulary)
    readable = vectors.lengths.any(1)
    if len(set(targets[readable])) < 2:
        raise SkilltideError("Fewer than two categories have a title or description to learn from.")
    groups = groups or [text or title or "" for title, text in zip(titles, descriptions, strict=True)]
    held = readable & (folds_of(groups, _HELD_OUT_SHARE) == 0)

    def learned(chosen: np.ndarray) -> Linear:
        network, rows = Linear(len(vocabulary), len(names)).to(device), np.flatnonzero(chosen)
        learn(network, vectors, targets, np.tile(rows, max(epochs, min(_LEAST_VISITS // len(rows), 50))))
        return network

    settings: dict[str, Any] = {"postings": int(readable.sum()), "held_out": 0, "accuracy": None, "majority": None}
    calibration = np.ones((1 << len(VIEWS), len(VIEWS) + 1), np.float32)
    if 0 < held.sum() < readable.sum():
        trial = learned(readable & ~held)
        scores = scores_of(trial, vectors[held])
        calibration = calibrate(scores, vectors.lengths[held] > 0, targets[held])
        guesses, _ = finished(trial, vocabulary, names.tolist(), calibration, {}).classify(
            *([column[row] for row in np.flatnonzero(held)] for column in (titles, descriptions, employers) if column)
        )
        settings["held_out"] = int(held.sum())
        settings["accuracy"] = round(float(np.mean(np.array(guesses, object) == names[targets[held]])), 4)
        settings["majority"] = round(float(np.mean(targets[held] == np.bincount(targets).argmax())), 4)
    return finished(learned(readable), vocabulary, names.tolist(), calibration, settings)


def folds_of(groups: Sequence[str], count: int) -> np.ndarray:
    return np.array([xxhash.xxh3_64_intdigest(group.encode(errors="replace")) % count for group in groups])


def scores_of(network: Linear, vectors: Vectors) -> torch.Tensor:
    """[postings, views + 1, labels]: each view's scores, then the bias."""
    bias = network.bias.detach().cpu().expand(len(vectors), 1, -1)
    return torch.cat([network.view_scores(vectors), bias], 1)


def calibrate(scores: torch.Tensor, present: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each set of views, the scales under which held-out labels are likeliest, given those views alone."""
    calibration = np.ones((1 << len(VIEWS), len(VIEWS) + 1), np.float32)
    for views in range(1, 1 << len(VIEWS)):
        shown = [view for view in range(len(VIEWS)) if views >> view & 1]
        rows = np.flatnonzero(present[:, shown].all(1))[: MOST_WEIGHTS // 8 // scores.shape[2]]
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
