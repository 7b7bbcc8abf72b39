"""An engine runs one architecture on one device. `Tagger` does everything that they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from ner.arrays import by_budget, offsets_of
from ner.embeddings import TABLES, table_rows
from ner.features import Batch, neighbours
from ner.folder import Card
from skilltide_core.errors import SkilltideError

ARCHITECTURES = ("cnn", "bert")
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

    def __init__(self, folder: Path, card: Card, weights: dict[str, np.ndarray], threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = threads, False
        self._session = onnxruntime.InferenceSession((folder / NETWORK).read_bytes(), options, ["CPUExecutionProvider"])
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


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SkilltideError(f"{purpose} needs {error.name}.", f"Run: pip install 'skilltide[{extra}]'") from error


def load_engine(folder: Path, card: Card, weights: dict[str, np.ndarray], device: str, threads: int) -> Engine:
    if card.architecture == "bert":
        with needing_extra("train", "A BERT tagger"):
            from ner.networks.bert import BertEngine
        return BertEngine(folder, card, weights, device, threads)
    if device == "cuda":
        from ner.networks.quantised import QuantisedEngine

        return QuantisedEngine(card, weights, device)
    return OnnxEngine(folder, card, weights, threads)
