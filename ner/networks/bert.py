"""The teacher: the lowest layers of a BERT, under a small convolutional head that scores each character."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import BertConfig, BertModel

from ner import crf
from ner.arrays import from_code_points, offsets_of
from ner.features import COLUMN_SIZES, Batch, neighbours
from ner.folder import Card
from ner.networks.running import TorchEngine, tensors

TOKENIZER = "tokenizer.json"
ROW = 128
_HEAD = 192
_PLACES = 5


class BertTagger(nn.Module):
    def __init__(self, outputs: int, bert: dict[str, Any], tokenizer: Tokenizer) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.bert = BertModel(BertConfig.from_dict(bert | {"attn_implementation": "eager"}), add_pooling_layer=False)
        width = self.bert.config.hidden_size
        self.hints = nn.EmbeddingBag(sum(COLUMN_SIZES), width, mode="sum")
        self.features = nn.EmbeddingBag(sum(COLUMN_SIZES) + _PLACES, _HEAD, mode="sum")
        self.narrow = nn.Linear(width, _HEAD)
        self.layers = nn.ModuleList(nn.Linear(3 * _HEAD, _HEAD) for _ in range(2))
        self.output = nn.Linear(_HEAD, outputs)
        nn.init.zeros_(self.hints.weight)
        nn.init.normal_(self.features.weight, std=0.02)

    def inputs(self, batch: Batch) -> dict[str, np.ndarray]:
        """Packs the sentences' word pieces into rows, and says which piece each character belongs to."""
        offsets = offsets_of(batch.lengths).tolist()
        text = from_code_points(batch.points)
        encodings = [self.tokenizer.encode(text[a + 1 : b]) for a, b in pairwise(offsets)]
        ids, position, sentence = np.zeros((3, len(encodings) * ROW), np.int64)
        piece, place = np.zeros((2, len(text)), np.int64)
        used: list[int] = []
        for index in sorted(range(len(encodings)), key=lambda index: -len(encodings[index])):
            encoding, first, size = encodings[index], offsets[index], len(encodings[index])
            row = next((row for row, taken in enumerate(used) if taken + size <= ROW), len(used))
            used += [0] * (row == len(used))
            slot = row * ROW + used[row]
            used[row] += size
            ids[slot : slot + size], position[slot : slot + size] = encoding.ids, range(size)
            sentence[slot : slot + size] = index + 1
            piece[first : offsets[index + 1]] = slot
            for number, (start, end) in enumerate(encoding.offsets[1:-1], slot + 1):
                piece[first + 1 + start : offsets[index + 1]] = number  # A space takes the piece before it.
                place[first + 1 + start : first + 1 + end] = 1
                place[first + 1 + start] += 1
                place[first + end] += 2
        width = ROW if len(used) > 1 else used[0]
        ids, position, sentence = (array.reshape(-1, ROW)[: len(used), :width] for array in (ids, position, sentence))
        columns = np.vstack([batch.columns, place]).T + offsets_of(np.array(COLUMN_SIZES))
        near = neighbours(batch.lengths, (1, 2))
        return {
            "ids": ids,
            "position": position,
            "sentence": sentence,
            "piece": piece,
            "columns": columns,
            "near": near,
        }

    def forward(
        self,
        ids: torch.Tensor,
        position: torch.Tensor,
        sentence: torch.Tensor,
        piece: torch.Tensor,
        columns: torch.Tensor,
        near: torch.Tensor,
    ) -> torch.Tensor:
        embedded = self.bert.embeddings.word_embeddings(ids).flatten(0, 1)
        hints = self.hints(columns[:, :-1].contiguous()) / torch.bincount(piece)[piece, None]
        embedded = embedded.index_add(0, piece, hints.to(embedded)).unflatten(0, ids.shape)
        hidden = self.bert.embeddings(inputs_embeds=embedded, position_ids=position, token_type_ids=0 * ids)
        apart = (sentence[:, None, :, None] != sentence[:, None, None, :]) * -1e4
        hidden = self.bert.encoder(hidden, attention_mask=apart.to(hints)).last_hidden_state
        hidden = self.narrow(hidden.flatten(0, 1))[piece] + self.features(columns)
        for layer, rows in zip(self.layers, near, strict=True):
            hidden = hidden + nn.functional.gelu(layer(hidden.index_select(0, rows.flatten()).view(len(hidden), -1)))
        return self.output(hidden)


class BertEngine(TorchEngine):
    parts_of_speech = True

    def __init__(self, folder: Path, card: Card, weights: dict[str, np.ndarray], device: str, threads: int) -> None:
        torch.set_num_threads(threads)
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.network = BertTagger(crf.TAGS + len(card.labels), card.settings["bert"], tokenizer)
        self.network.load_state_dict({name: torch.from_numpy(weights[name]) for name in self.network.state_dict()})
        self.network.to(device).eval()
        self._device, self.overlaps = device, device == "cuda"
        # A float's last digits depend on the shape of the batch, so a CPU takes one sentence at a time.
        self.budget = 32_768 if device == "cuda" else 1

    def run(self, batch: Batch) -> torch.Tensor:
        with torch.autocast(self._device, torch.float16, enabled=self._device == "cuda"):
            return self.network(**tensors(self.network.inputs(batch), self._device))
