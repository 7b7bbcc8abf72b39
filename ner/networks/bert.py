"""Taggers built on a BERT: the teacher, and the published BERT-BiLSTM-CRF."""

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
from ner.methods import Method
from ner.networks.recurrent import Recurrent, SentenceDropout, padded, within
from ner.networks.running import NetworkEngine, with_weights

TOKENIZER = "tokenizer.json"
ROW = 128
_HEAD = 192
_PLACES = 5
_HIDDEN, _DROPOUT = 256, 0.3


class BertNetwork(nn.Module):
    def __init__(self, bert: dict[str, Any], tokenizer: Tokenizer) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.bert = BertModel(BertConfig.from_dict(bert | {"attn_implementation": "eager"}), add_pooling_layer=False)

    def pieces(self, batch: Batch) -> dict[str, np.ndarray]:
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
        return {"ids": ids, "position": position, "sentence": sentence, "piece": piece, "place": place}

    def encode(self, embedded: torch.Tensor, position: torch.Tensor, sentence: torch.Tensor) -> torch.Tensor:
        """A vector for each piece of the rows, end to end. Sentences that share a row do not see each other."""
        hidden = self.bert.embeddings(inputs_embeds=embedded, position_ids=position, token_type_ids=0 * position)
        apart = (sentence[:, None, :, None] != sentence[:, None, None, :]) * -1e4
        return self.bert.encoder(hidden, attention_mask=apart.to(embedded)).last_hidden_state.flatten(0, 1)


class BertTagger(BertNetwork):
    """The teacher. It also reads the small tagger's features, and scores characters with a convolutional head."""

    def __init__(self, outputs: int, bert: dict[str, Any], tokenizer: Tokenizer) -> None:
        super().__init__(bert, tokenizer)
        width = self.bert.config.hidden_size
        self.hints = nn.EmbeddingBag(sum(COLUMN_SIZES), width, mode="sum")
        self.features = nn.EmbeddingBag(sum(COLUMN_SIZES) + _PLACES, _HEAD, mode="sum")
        self.narrow = nn.Linear(width, _HEAD)
        self.layers = nn.ModuleList(nn.Linear(3 * _HEAD, _HEAD) for _ in range(2))
        self.output = nn.Linear(_HEAD, outputs)
        nn.init.zeros_(self.hints.weight)
        nn.init.normal_(self.features.weight, std=0.02)

    def inputs(self, batch: Batch) -> dict[str, np.ndarray]:
        pieces = self.pieces(batch)
        columns = np.vstack([batch.columns, pieces.pop("place")]).T + offsets_of(np.array(COLUMN_SIZES))
        return pieces | {"columns": columns, "near": neighbours(batch.lengths, (1, 2))}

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
        hidden = self.narrow(self.encode(embedded, position, sentence))[piece] + self.features(columns)
        for layer, rows in zip(self.layers, near, strict=True):
            hidden = hidden + nn.functional.gelu(layer(hidden.index_select(0, rows.flatten()).view(len(hidden), -1)))
        return self.output(hidden)


class BertBiLstm(BertNetwork):
    def __init__(self, outputs: int, bert: dict[str, Any], tokenizer: Tokenizer) -> None:
        super().__init__(bert, tokenizer)
        # The characters of one word piece share its vector, and differ by their place in it.
        self.places = nn.Embedding(_PLACES, self.bert.config.hidden_size)
        self.recurrent = Recurrent(nn.LSTM, self.bert.config.hidden_size, _HIDDEN, both_ways=True)
        self.output = nn.Linear(self.recurrent.width, outputs)
        self.dropout = SentenceDropout(_DROPOUT)
        nn.init.normal_(self.places.weight, std=0.3)

    def inputs(self, batch: Batch) -> dict[str, np.ndarray]:
        return self.pieces(batch) | {"rows": padded(batch.lengths), "lengths": batch.lengths}

    def forward(
        self, place: torch.Tensor, rows: torch.Tensor, lengths: torch.Tensor, **pieces: torch.Tensor
    ) -> torch.Tensor:
        return self.head(self.vectors(**pieces), place, rows, lengths)

    def vectors(
        self, ids: torch.Tensor, position: torch.Tensor, sentence: torch.Tensor, piece: torch.Tensor
    ) -> torch.Tensor:
        return self.encode(self.bert.embeddings.word_embeddings(ids), position, sentence)[piece]

    def head(
        self, vectors: torch.Tensor, place: torch.Tensor, rows: torch.Tensor, lengths: torch.Tensor
    ) -> torch.Tensor:
        embedded = self.dropout(nn.functional.embedding(rows, vectors + self.places(place)))
        return self.output(self.dropout(self.recurrent(embedded, lengths)))[within(embedded, lengths)]


NETWORKS: dict[str, Any] = {Method.bert: BertTagger, Method.bert_bilstm_crf: BertBiLstm}


def bert_engine(folder: Path, card: Card, weights: dict[str, np.ndarray], device: str) -> NetworkEngine:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    network = NETWORKS[card.architecture](crf.TAGS + len(card.labels), card.settings["bert"], tokenizer)
    # A float's last digits depend on how the work is divided, so a CPU takes one sentence at a time, on one thread.
    budget, threads = (32_768, None) if device == "cuda" else (1, 1)
    return NetworkEngine(with_weights(network, weights), device, card.architecture == Method.bert, budget, threads)
