"""An engine runs one architecture on one device. `Tagger` does everything that they share."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ner.arrays import by_budget, offsets_of
from ner.embeddings import TABLES, table_rows
from ner.extras import needing_training_extra
from ner.features import Batch, neighbours
from ner.folder import Card
from ner.methods import Method
from ner.word_features import character_columns, needs_parts_of_speech

NETWORK = "network.onnx"
_CACHED_CHARACTERS = 2048  # One layer's input and output for this many stay in the processor's cache.


class Engine(Protocol):
    budget: int  # Characters in a batch.
    parts_of_speech: bool
    overlaps: bool  # Whether the next batch's features should be built while it works.

    def scores(self, batch: Batch) -> np.ndarray:
        """[tags + types, characters], as float32."""


class OnnxEngine:
    """The convolutional tagger in int8 on a CPU. Its scales are fixed, so no sentence affects another."""

    budget, parts_of_speech, overlaps = 32_768, False, False

    def __init__(self, folder: Path, card: Card, weights: dict[str, np.ndarray]) -> None:
        self._session = _session(folder)
        self._weights, self._dilations = weights, card.settings["dilations"]

    def scores(self, batch: Batch) -> np.ndarray:
        rows = table_rows(batch, self._weights["characters"])
        near = neighbours(batch.lengths, self._dilations)
        offsets, scores = offsets_of(batch.lengths).tolist(), []
        for part in by_budget(batch.lengths, _CACHED_CHARACTERS):
            first, stop = offsets[part.start], offsets[part.stop]
            inputs = {name: self._weights[f"tables.{name}"].take(rows[name][first:stop], axis=0) for name in TABLES}
            inputs |= {f"near{layer}": window[first:stop] - first for layer, window in enumerate(near)}
            scores.append(self._session.run(None, inputs)[0].T)
        return np.concatenate(scores, axis=1, out=np.empty((len(scores[0]), offsets[-1]), np.float32))


class SentenceEngine:
    """A published tagger on a CPU. A float's last digits depend on the batch, so it takes one sentence at a time."""

    budget, overlaps = 32_768, False

    def __init__(self, folder: Path, card: Card, weights: dict[str, np.ndarray]) -> None:
        self._session, self._characters = _session(folder), weights["characters"]
        self.parts_of_speech = needs_parts_of_speech(card.settings["parts"])

    def scores(self, batch: Batch) -> np.ndarray:
        sentences = np.split(character_columns(batch, self._characters), offsets_of(batch.lengths)[1:-1])
        inputs = ({"columns": one[None], "lengths": np.array([len(one)])} for one in sentences)
        return np.ascontiguousarray(np.concatenate([self._session.run(None, one)[0] for one in inputs]).T)


def _session(folder: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern = 1, False
    return onnxruntime.InferenceSession((folder / NETWORK).read_bytes(), options, ["CPUExecutionProvider"])


def load_engine(folder: Path, card: Card, weights: dict[str, np.ndarray], device: str) -> Engine:
    match card.architecture, device:
        case Method.cnn, "cpu":
            return OnnxEngine(folder, card, weights)
        case Method.cnn, _:
            from ner.networks.quantised import QuantisedEngine

            return QuantisedEngine(card, weights, device)
        case Method.crf, _:
            from ner.crfsuite import CrfsuiteEngine

            return CrfsuiteEngine(folder, card)
        case Method.bert | Method.bert_bilstm_crf, _:
            with needing_training_extra("A BERT tagger"):
                from ner.networks.bert import bert_engine
            return bert_engine(folder, card, weights, device)
        case _, "cpu":
            return SentenceEngine(folder, card, weights)
    from ner.networks.published import published_engine

    return published_engine(card, weights, device)
