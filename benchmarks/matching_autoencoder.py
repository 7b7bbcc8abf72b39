"""The published matcher: multi-hot skills, an autoencoder down to 64 dimensions, and a perceptron over the pair."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np
import torch
from torch import nn

LEAST_SEEN, HIDDEN, CODE, BATCH = 3, 128, 64, 128
AUTOENCODER_EPOCHS, PERCEPTRON_EPOCHS = 15, 40

Skills = Sequence[Collection[str]]


class AutoencoderMatcher:
    """With no real pairs to learn from, a résumé is a random half of a posting's skills.

    Its own posting is the positive example and, as published, a random posting is the negative one.
    """

    def __init__(self, postings: Skills) -> None:
        torch.manual_seed(0)
        torch.set_num_threads(1)
        counts = Counter(skill for skills in postings for skill in skills)
        self.columns = {skill: n for n, skill in enumerate(sorted(s for s in counts if counts[s] >= LEAST_SEEN))}
        rows, width = self._multi_hot(postings), len(self.columns)
        self._encoder = nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, CODE))
        output = nn.Linear(HIDDEN, width)
        output.bias.data = torch.logit(rows.mean(0))
        autoencoder = nn.Sequential(self._encoder, nn.Linear(CODE, HIDDEN), nn.ReLU(), output)
        _train(autoencoder, rows, AUTOENCODER_EPOCHS, lambda batch: (batch, batch))
        self._encoder.requires_grad_(False)
        self._perceptron = nn.Sequential(nn.Linear(2 * CODE, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1))
        _train(self._perceptron, rows, PERCEPTRON_EPOCHS, self._made_pairs)

    def vectors(self, skills: Skills) -> np.ndarray:
        return self._encoder(self._multi_hot(skills)).numpy()

    def scores(self, resumes: Skills, postings: Skills) -> np.ndarray:
        joined = torch.from_numpy(np.hstack([self.vectors(resumes), self.vectors(postings)]))
        return self._perceptron(joined).detach().numpy().ravel()

    def against_random(self, postings: Skills) -> tuple[np.ndarray, np.ndarray]:
        """Labels and scores of pairs made from other postings in the way that the training pairs are."""
        joined, labels = self._made_pairs(self._multi_hot(postings))
        return labels.numpy().ravel(), self._perceptron(joined).detach().numpy().ravel()

    def _made_pairs(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        resumes, own = self._encoder(rows * (torch.rand_like(rows) < 0.5)), self._encoder(rows)
        joined = torch.vstack([torch.hstack([resumes, own]), torch.hstack([resumes, own[torch.randperm(len(own))]])])
        return joined, (torch.arange(len(joined)) < len(rows)).float()[:, None]

    def _multi_hot(self, skills: Skills) -> torch.Tensor:
        rows = np.zeros((len(skills), len(self.columns)), np.float32)
        for row, names in zip(rows, skills, strict=True):
            row[[self.columns[name] for name in names if name in self.columns]] = 1
        return torch.from_numpy(rows)


def _train(
    network: nn.Module, rows: torch.Tensor, epochs: int, examples: Callable[[torch.Tensor], tuple[torch.Tensor, ...]]
) -> None:
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(epochs):
        for batch in torch.randperm(len(rows)).split(BATCH):
            inputs, targets = examples(rows[batch])
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(network(inputs), targets).backward()
            optimiser.step()
