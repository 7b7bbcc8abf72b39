"""Fits a classifier's weights, and calibrates its confidence. Needs the `train` extra."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ner.arrays import offsets_of, ranges
from ner.occupations.grams import Grams
from ner.occupations.vocabulary import VIEWS, Vocabulary
from ner.training.loop import fit

_BATCH = 64
#: While learning, what a view's scores are multiplied by when it must answer alone, and how much that answer counts.
_ALONE_SCALE, _ALONE_WEIGHT = 1.5, 0.3


@dataclass
class Vectors:
    """TF-IDF vectors, one for each view of each posting."""

    starts: np.ndarray  # [postings, views]
    lengths: np.ndarray
    terms: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: np.ndarray | slice) -> "Vectors":
        return Vectors(self.starts[rows], self.lengths[rows], self.terms, self.values)


def vectorise(batches: Sequence[Grams], vocabulary: Vocabulary) -> Vectors:
    lengths, terms, values = [], [], []
    for grams in batches:
        parts = [(view, vocabulary.find(grams, field)) for view, fields in enumerate(VIEWS) for field in fields]
        bags = np.concatenate([np.repeat(np.arange(grams.size) * len(VIEWS) + v, k.counts) for v, k in parts])
        order = np.argsort(bags, kind="stable")
        lengths.append(np.bincount(bags, minlength=grams.size * len(VIEWS)))
        terms.append(np.concatenate([known.terms for _, known in parts])[order])
        scales = np.concatenate([np.repeat(known.scales, known.counts) for _, known in parts])[order]
        values.append((vocabulary.idf[terms[-1]] * scales).astype(np.float32))
    flat = np.concatenate(lengths)
    starts = offsets_of(flat)[:-1]
    return Vectors(starts.reshape(-1, len(VIEWS)), flat.reshape(-1, len(VIEWS)), *map(np.concatenate, (terms, values)))


class Linear(nn.Module):
    def __init__(self, terms: int, labels: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(terms, labels))
        self.bias = nn.Parameter(torch.zeros(labels))

    def forward(self, vectors: Vectors, dropout: float = 0, random: np.random.Generator | None = None) -> torch.Tensor:
        """[postings, views, labels], without the bias."""
        lengths = vectors.lengths.ravel()
        at, starts = ranges(vectors.starts.ravel(), lengths), offsets_of(lengths)[:-1]
        if random:
            kept = np.flatnonzero(random.random(len(at), np.float32) >= dropout)
            at, starts = at[kept], np.searchsorted(kept, starts)
        terms, offsets, values = (
            torch.from_numpy(array).to(self.bias.device)
            for array in (vectors.terms[at].astype(np.int64), starts, vectors.values[at] / np.float32(1 - dropout))
        )
        scores = functional.embedding_bag(
            terms, self.weights, offsets, mode="sum", sparse=True, per_sample_weights=values
        )
        return scores.view(len(vectors), len(VIEWS), -1)

    @torch.no_grad()
    def view_scores(self, vectors: Vectors) -> torch.Tensor:
        return torch.cat([self(vectors[start : start + 2048]) for start in range(0, len(vectors), 2048)]).cpu()


def learn(
    network: Linear,
    vectors: Vectors,
    targets: np.ndarray,
    rows: np.ndarray,
    rate: float,
    dropout: float = 0.4,
    seed: int = 0,
) -> None:
    """Visits `rows` once each, shuffled: repeat a row to weigh it more. Targets are label numbers or probabilities."""
    random, device = np.random.default_rng(seed), network.bias.device
    wanted, present = torch.from_numpy(targets).to(device), torch.from_numpy(vectors.lengths > 0).to(device)

    def loss_of(step: np.ndarray) -> torch.Tensor:
        scores = network(vectors[step], dropout, random).float()
        loss = functional.cross_entropy(scores.sum(1) + network.bias, wanted[step], reduction="sum")
        for view in range(len(VIEWS)):
            alone = _ALONE_SCALE * scores[:, view] + network.bias
            losses = functional.cross_entropy(alone, wanted[step], reduction="none")
            loss = loss + _ALONE_WEIGHT * (losses * present[step, view]).sum()
        return loss / _BATCH

    # Plain gradient descent generalises better here than Adam, which trusts rare n-grams too much.
    groups = [{"params": [network.weights], "lr": rate * _BATCH}, {"params": [network.bias], "lr": 0.5}]
    steps = np.array_split(random.permutation(rows), -(-len(rows) // _BATCH))
    fit(network, [torch.optim.SGD(groups)], steps, loss_of)
