"""A recurrent layer over padded sentences."""

import numpy as np
import torch
from torch import nn

from ner.arrays import offsets_of


def padded(lengths: np.ndarray) -> np.ndarray:
    """[sentences, places]: each character's row in sentences laid end to end. Padding repeats the last."""
    return offsets_of(lengths)[:-1, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)


def within(vectors: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """[sentences, places]: whether each is a character and not padding."""
    return torch.arange(vectors.shape[1], device=lengths.device) < lengths[:, None]


class SentenceDropout(nn.Dropout):
    """Drops the same features at every place of a sentence. A draw for each place is slow on a CPU."""

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return vectors * super().forward(torch.ones_like(vectors[:, :1])) if self.training else vectors


class Recurrent(nn.Module):
    """The backward direction reads reversed sentences, as torch's fast CPU kernel takes no packed sequence."""

    def __init__(self, cell: type[nn.LSTM | nn.GRU], inputs: int, hidden: int, both_ways: bool) -> None:
        super().__init__()
        self.forwards = cell(inputs, hidden, batch_first=True)
        self.backwards = cell(inputs, hidden, batch_first=True) if both_ways else None
        self.width = hidden * (1 + both_ways)

    def forward(self, vectors: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        hidden = self.forwards(vectors)[0]
        if self.backwards is None:
            return hidden
        places = vectors.shape[1]
        mirrored = (lengths[:, None] - 1 - torch.arange(places, device=lengths.device)).clamp(min=0)
        rows = mirrored + places * torch.arange(vectors.shape[0], device=lengths.device)[:, None]
        backwards = self.backwards(nn.functional.embedding(rows, vectors.flatten(0, 1)))[0]
        return torch.cat([hidden, nn.functional.embedding(rows, backwards.flatten(0, 1))], 2)
