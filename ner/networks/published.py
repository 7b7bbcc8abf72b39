"""The published taggers over character embeddings: recurrent ones, the iterated dilated one, and a vote of several."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from ner import crf
from ner.features import Batch
from ner.folder import Card
from ner.networks.recurrent import Recurrent, SentenceDropout, padded, within
from ner.networks.running import NetworkEngine, with_weights
from ner.word_features import SIZES, character_columns, needs_parts_of_speech

EMBEDDING, FEATURE, HIDDEN = 100, 20, 100
EMBEDDING_SPREAD = 0.7
_DROPOUT = 0.1
_DEVICE_BUDGET = 131_072
_DILATIONS, _BLOCKS = (1, 1, 2), 4
_CELLS = {"lstm-crf": nn.LSTM, "gru-crf": nn.GRU, "bilstm-crf": nn.LSTM, "bilstm-crf-features": nn.LSTM}
MEMBERS = ("lstm-crf", "bilstm-crf", "gru-crf")


class CharacterNetwork(nn.Module):
    """Takes [sentences, places, columns] and the sentences' lengths, and scores their characters end to end."""

    def __init__(self, characters: np.ndarray) -> None:
        super().__init__()
        self.characters = characters

    def inputs(self, batch: Batch) -> dict[str, np.ndarray]:
        return {"columns": character_columns(batch, self.characters)[padded(batch.lengths)], "lengths": batch.lengths}


class PublishedTagger(CharacterNetwork):
    def __init__(self, method: str, parts: Sequence[str], outputs: int, characters: np.ndarray) -> None:
        super().__init__(characters)
        widths = {"character": EMBEDDING} | {name: FEATURE for name in SIZES if name in parts}
        tables = {name: nn.Embedding(SIZES[name], width) for name, width in widths.items()}
        for table in tables.values():
            nn.init.normal_(table.weight, std=EMBEDDING_SPREAD)
        self.tables: Any = nn.ModuleDict(tables)
        width = sum(widths.values())
        self.encoder: Any = (
            Recurrent(_CELLS[method], width, HIDDEN, both_ways=method.startswith("bi"))
            if method in _CELLS
            else IteratedConvolutions(width)
        )
        self.join = nn.Linear(self.encoder.width + width, self.encoder.width) if "join" in parts else None
        self.output = nn.Linear(self.encoder.width, outputs)
        self.dropout = SentenceDropout(_DROPOUT)

    def forward(self, columns: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        vectors = [table(columns[..., list(SIZES).index(name)]) for name, table in self.tables.items()]
        embedded = self.dropout(torch.cat(vectors, 2))
        hidden = self.dropout(self.encoder(embedded, lengths))
        if self.join:
            hidden = self.join(torch.cat([hidden, embedded], 2)).tanh()
        return self.output(hidden)[within(embedded, lengths)]


class IteratedConvolutions(nn.Module):
    """One block of dilated convolutions of width 3, applied four times with the same weights. Every pass is output."""

    width = _BLOCKS * HIDDEN

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(3 * inputs, HIDDEN)
        block = [nn.Linear(3 * HIDDEN, HIDDEN) for _ in _DILATIONS]
        self.block = nn.ModuleList(block)
        for layer in block:  # Begun as the identity, so that twelve layers pass a signal from the first step.
            layer.weight.data = nn.functional.pad(torch.eye(HIDDEN), (HIDDEN, HIDDEN))
            nn.init.zeros_(layer.bias)

    def forward(self, embedded: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        real = within(embedded, lengths)[..., None]
        hidden, passes = self.first(_windows(embedded * real, 1)), []
        for _ in range(_BLOCKS):
            for layer, dilation in zip(self.block, _DILATIONS, strict=True):
                hidden = layer(_windows(hidden * real, dilation)).relu()
            passes.append(hidden)
        return torch.cat(passes, 2)


def _windows(vectors: torch.Tensor, dilation: int) -> torch.Tensor:
    """Each place between its neighbours. A convolution is then one matrix product, which a CPU does far faster."""
    wide = nn.functional.pad(vectors, (0, 0, dilation, dilation))
    return torch.cat([wide[:, : -2 * dilation], vectors, wide[:, 2 * dilation :]], 2)


class Vote(CharacterNetwork):
    """Tri-training's members, each with a share in the scores."""

    def __init__(self, outputs: int, characters: np.ndarray) -> None:
        super().__init__(characters)
        self.members: Any = nn.ModuleList(PublishedTagger(method, (), outputs, characters) for method in MEMBERS)
        self.shares = nn.Buffer(torch.full([len(MEMBERS)], 1 / len(MEMBERS)))

    def forward(self, columns: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        return torch.stack([member(columns, lengths) for member in self.members], 2) @ self.shares


def published_network(method: str, parts: Sequence[str], outputs: int, characters: np.ndarray) -> CharacterNetwork:
    if method == "tri-training":
        return Vote(outputs, characters)
    return PublishedTagger(method, parts, outputs, characters)


def published_engine(card: Card, weights: dict[str, np.ndarray], device: str) -> NetworkEngine:
    parts = card.settings["parts"]
    network = published_network(card.architecture, parts, crf.TAGS + len(card.labels), weights["characters"])
    return NetworkEngine(with_weights(network, weights), device, needs_parts_of_speech(parts), _DEVICE_BUDGET)
