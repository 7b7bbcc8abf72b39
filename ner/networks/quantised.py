"""The int8 tagger in torch, for CUDA.

It holds the same integers as the ONNX graph and rounds where the graph rounds, so that it finds the same spans.
Half precision stores integers up to 2,048 exactly, and float32 sums of their products stay exact too.
"""

import numpy as np
import torch

from ner.embeddings import TABLES, table_rows
from ner.features import Batch, neighbours
from ner.folder import Card
from ner.networks.running import TorchEngine, tensors


class QuantisedEngine(TorchEngine):
    budget, parts_of_speech, overlaps = 500_000, False, True

    def __init__(self, card: Card, weights: dict[str, np.ndarray], device: str) -> None:
        self._device, self._characters, self._dilations = device, weights["characters"], card.settings["dilations"]
        held = {name: array for name, array in weights.items() if name.startswith(("tables.", "layers."))}
        self._weights = {
            name: tensor.half() if tensor.element_size() == 1 else tensor.float()
            for name, tensor in tensors(held, device).items()
        }

    def run(self, batch: Batch) -> torch.Tensor:
        rows = tensors(table_rows(batch, self._characters), self._device)
        near = torch.from_numpy(neighbours(batch.lengths, self._dilations)).to(self._device)
        embedded = torch.cat([self._weights[f"tables.{name}"][rows[name].int()].flatten(1) for name in TABLES], 1)
        hidden = self._layer(0, embedded - 128).round().clamp(-128, 127).half()
        for layer, window in enumerate(near, 1):
            added = self._layer(layer, hidden[window].flatten(1)).round().clamp(0, 255)
            old, new = self._weights[f"layers.{layer}.sum"]
            hidden = (hidden.float() * old + added * new).round().clamp(-128, 127).half()
        return self._layer(len(near) + 1, hidden)

    def _layer(self, index: int, inputs: torch.Tensor) -> torch.Tensor:
        weight, bias, scale = (self._weights[f"layers.{index}.{part}"] for part in ("weight", "bias", "scale"))
        # Only CUDA can multiply halves into float32.
        sums = torch.mm(inputs, weight, torch.float32) if inputs.is_cuda else inputs.float() @ weight.float()
        return (sums + bias) * scale
