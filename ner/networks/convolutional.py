"""The small tagger, as it is trained: embeddings, then residual dilated convolutions of width 3."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from ner.embeddings import TABLES, WIDTH, table_rows
from ner.features import Batch, neighbours

# The chance that training hides a table from a character, so that the tagger also copes with unseen terms.
_HIDDEN = {"bigram": 0.2, "trigram": 0.4, "word": 0.3, "clause": 0.1, "character": 0.03}


class ConvolutionalTagger(nn.Module):
    def __init__(self, outputs: int, characters: np.ndarray, width: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.characters, self.dilations = characters, dilations
        tables = {name: nn.Embedding(1 << bits, size, sparse=bits > 15) for name, (bits, size, _) in TABLES.items()}
        for table in tables.values():
            nn.init.normal_(table.weight, std=0.0 if table.sparse else 0.3)
        # An unknown character looks the same as one that training hid.
        tables["character"].padding_idx = 0
        nn.init.zeros_(tables["character"].weight[0])
        self.tables: Any = nn.ModuleDict(tables)
        self.layers: Any = nn.ModuleList(
            [nn.Linear(WIDTH, width), *(nn.Linear(3 * width, width) for _ in dilations), nn.Linear(width, outputs)]
        )

    def inputs(self, batch: Batch) -> dict[str, np.ndarray]:
        rows = {name: rows.astype(np.int64) for name, rows in table_rows(batch, self.characters).items()}
        return {"near": neighbours(batch.lengths, self.dilations).astype(np.int64), **rows}

    def forward(self, near: torch.Tensor, **rows: torch.Tensor) -> torch.Tensor:
        vectors = []
        for name, table in self.tables.items():
            vectors.append(table(rows[name]).flatten(1))
            if self.training and name in _HIDDEN:
                vectors[-1] = vectors[-1] * nn.functional.dropout(torch.ones_like(vectors[-1][:, :1]), _HIDDEN[name])
        hidden = self.layers[0](torch.cat(vectors, 1))
        for layer, window in zip(self.layers[1:-1], near, strict=True):
            hidden = hidden + layer(hidden.index_select(0, window.flatten()).view(len(hidden), -1)).relu()
        return self.layers[-1](hidden)
