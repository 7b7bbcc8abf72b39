"""The ways to train a tagger, and the choices that each offers."""

import math
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from skilltide_core.errors import SkilltideError


class Method(StrEnum):
    cnn = "cnn"
    bert = "bert"
    distilled = "distilled"
    crf = "crf"
    lstm_crf = "lstm-crf"
    gru_crf = "gru-crf"
    bilstm_crf = "bilstm-crf"
    bilstm_crf_features = "bilstm-crf-features"
    idcnn_crf = "idcnn-crf"
    bert_bilstm_crf = "bert-bilstm-crf"
    tri_training = "tri-training"


#: What a tagger's card may name. `distilled` makes a `cnn`.
ARCHITECTURES = [method for method in Method if method != Method.distilled]
#: The parts of each method that can be switched off.
PARTS: dict[str, tuple[str, ...]] = {
    Method.crf: ("words", "pos"),
    Method.lstm_crf: ("cbow",),
    Method.gru_crf: ("cbow",),
    Method.bilstm_crf: ("cbow",),
    Method.bilstm_crf_features: ("seg", "pos", "con", "join", "cbow"),
    Method.idcnn_crf: ("cbow",),
    Method.bert_bilstm_crf: ("fine-tuning",),
    Method.tri_training: ("cbow",),
}
NEED_UNLABELLED = (Method.distilled, Method.tri_training)


@dataclass(frozen=True)
class Plan:
    model: str
    output: Path
    teacher: Path | None = None  # Where `distilled` finds its teacher, or else saves the one that it trains.
    pretrained: str = "google-bert/bert-base-chinese"
    taught_characters: int = 4_000_000
    epochs: float | None = None
    device: str = "cpu"
    seed: int = 0
    without: frozenset[str] = frozenset()
    leading_texts: float = math.inf  # How many of the labelled texts are from the first file.

    def __post_init__(self) -> None:
        if self.model not in list(Method):
            raise SkilltideError(f"There is no method called {self.model}.", f"Methods: {', '.join(Method)}")
        if unknown := self.without.difference(offered := PARTS.get(self.model, ())):
            remedy = f"It can do without: {', '.join(offered)}" if offered else "It has no part to switch off."
            raise SkilltideError(f"{self.model} has no part called {min(unknown)}.", remedy)
        if self.epochs is not None and not 0.01 <= self.epochs <= 1000:
            raise SkilltideError("The number of epochs must be from 0.01 to 1,000.")

    @property
    def parts(self) -> list[str]:
        return [part for part in PARTS.get(self.model, ()) if part not in self.without]

    @property
    def has_lexicon(self) -> bool:
        """Our own methods do, and the published ones do not."""
        return self.model in (Method.cnn, Method.bert, Method.distilled)

    @property
    def reads_unlabelled(self) -> bool:
        return self.has_lexicon or self.model in NEED_UNLABELLED or "cbow" in self.parts
