"""Training a tagger on a user's own labels, and scoring one."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

import numpy as np

from ner.devices import choose_device
from ner.extras import needing_training_extra
from ner.labels import Labelled, read_labels
from ner.labels.checks import count_types, doubts
from ner.labels.files import read_numbered_texts, read_terms
from ner.methods import NEED_UNLABELLED, Method, Plan
from ner.scoring import Score, Scores, score_tagger
from ner.tagging import load_tagger, tagger_for
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.files import read_options
from skilltide_core.settings import load_settings

if TYPE_CHECKING:
    import pandas as pd

File = str | Path
Files = File | Sequence[File]
SCORE_COLUMNS = ("type", *Score._fields)
FOLD_COLUMNS = ("fold", "precision", "recall", "f1", "typed_f1")
log = logging.getLogger("skilltide")


class Choices(TypedDict, total=False):
    """The options of `skilltide train`."""

    model: str
    unlabelled: File | None
    terms: File | None
    without: str | Iterable[str] | None
    teacher: File | None
    pretrained: File
    taught_characters: int
    epochs: float | None
    seed: int
    device: str | None
    encoding: str | None


def train(labels: Files, output: File, *, dev: File | None = None, **choices: Unpack[Choices]) -> "pd.DataFrame":
    """Trains a tagger into the folder `output`. Returns its scores on `dev` as `evaluate` does, or no rows without."""
    scores = Training.prepare(labels, dev, choices).run(Path(output).expanduser())
    return _frame(SCORE_COLUMNS, scores.rows() if scores else [])


def cross_validate(labels: Files, folds: int = 5, **choices: Unpack[Choices]) -> "pd.DataFrame":
    """Scores on each of `folds` parts of the labels, after training on the rest; then their `mean` and `sd`."""
    return _frame(FOLD_COLUMNS, Training.prepare(labels, None, choices).cross_validate(folds))


def check_labels(labels: Files, *, dev: File | None = None, encoding: str | None = None) -> "pd.DataFrame":
    """The number of `spans` of each `type`. Doubts are logged as warnings, and faults are raised."""
    return _frame(("type", "spans"), count_types(checked_labels(labels, dev, encoding).texts).items())


def evaluate(
    labels: File, *, model: File | None = None, device: str | None = None, encoding: str | None = None
) -> "pd.DataFrame":
    """`precision`, `recall`, `f1` and `support` by exact span, for `all` places, `all, typed`, and each `type`."""
    return _frame(SCORE_COLUMNS, scores_of(labels, model, device, encoding).rows())


def scores_of(labels: File, model: File | None, device: str | None, encoding: str | None) -> Scores:
    tagger = tagger_for(load_settings(model=model, device=device))
    labelled = read_labels(Path(labels).expanduser(), encoding)
    if unknown := [kind for kind in count_types(labelled) if kind not in tagger.types]:
        log.warning("The model has no type %s. Its types: %s.", ", ".join(unknown), ", ".join(tagger.types))
    return score_tagger(tagger, labelled)


class Labels(NamedTuple):
    texts: list[Labelled]
    held_out: list[Labelled]
    leading: int  # How many of the texts are from the first file.


def checked_labels(labels: Files, dev: File | None, encoding: str | None) -> Labels:
    files = [
        read_labels(Path(file).expanduser(), encoding) for file in ([labels] if isinstance(labels, File) else labels)
    ]
    labelled = [text for file in files for text in file]
    held_out = read_labels(Path(dev).expanduser(), encoding) if dev else []
    for doubt in doubts(labelled, held_out):
        log.warning("warning: %s", doubt)
    return Labels(labelled, held_out, len(files[0]))


@dataclass(frozen=True)
class Training:
    """Labels that have passed their checks, and what is to be trained on them."""

    plan: Plan
    labelled: list[Labelled]
    held_out: list[Labelled]
    unlabelled: Path | None
    terms: set[str]
    encoding: str | None

    @classmethod
    def prepare(cls, labels: Files, dev: File | None, choices: Choices) -> "Training":
        if unknown := choices.keys() - Choices.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        without, encoding = choices.get("without") or (), choices.get("encoding")
        named = without if isinstance(without, str) else ",".join(without)
        unlabelled, terms, teacher = (
            Path(given).expanduser() if given else None
            for given in (choices.get("unlabelled"), choices.get("terms"), choices.get("teacher"))
        )
        plan = Plan(
            choices.get("model", Method.cnn),
            Path(),
            teacher,
            str(Path(choices.get("pretrained", Plan.pretrained)).expanduser()),
            choices.get("taught_characters", Plan.taught_characters),
            choices.get("epochs"),
            choose_device(load_settings(device=choices.get("device")).device),
            choices.get("seed", Plan.seed),
            frozenset(named.lower().replace(",", " ").split()),
        )
        if plan.model in NEED_UNLABELLED and unlabelled is None:
            raise SkilltideError(f"--model {plan.model} learns from unlabelled postings.", "Give --unlabelled FILE.")
        if unlabelled and not plan.reads_unlabelled:
            log.warning("warning: %s does not use --unlabelled.", plan.model)
            unlabelled = None
        if terms and not plan.has_lexicon:
            log.warning("warning: %s does not use --terms.", plan.model)
        known = read_terms(terms, encoding) if terms else set()
        labelled, held_out, leading = checked_labels(labels, dev, encoding)
        return cls(replace(plan, leading_texts=leading), labelled, held_out, unlabelled, known, encoding)

    def run(self, output: Path) -> Scores | None:
        """Trains a model, and scores it on the held-out texts if there are any."""
        batches = read_numbered_texts(self.unlabelled, read_options(encoding=self.encoding)) if self.unlabelled else ()
        texts = (some for _, some in batches)
        with needing_training_extra():
            from ner.training import recipes

            recipes.train(replace(self.plan, output=output), self.labelled, self.held_out, texts, self.terms)
        return score_tagger(load_tagger(output, self.plan.device), self.held_out) if self.held_out else None

    def cross_validate(self, folds: int) -> list[tuple[str | float, ...]]:
        """Copies of a text share a fold. A teacher is trained in each fold, as a given one has seen every label."""
        texts = sorted({text for text, _ in self.labelled})
        if not 2 <= folds <= len(texts):
            raise SkilltideError(f"The number of folds must be from 2 to {len(texts):,}, the number of distinct texts.")
        numbers = np.random.default_rng(self.plan.seed).permutation(len(texts)) % folds
        fold_of, figures = dict(zip(texts, numbers.tolist(), strict=True)), []
        for fold in range(folds):
            log.info("Fold %d of %d", fold + 1, folds)
            inside, outside = (
                [t for t in self.labelled if (fold_of[t.text] == fold) == side] for side in (True, False)
            )
            with tempfile.TemporaryDirectory() as scratch:
                leading = sum(fold_of[t.text] != fold for t in self.labelled[: int(self.plan.leading_texts)])
                plan = replace(self.plan, teacher=Path(scratch, "teacher"), leading_texts=leading)
                if scores := replace(self, plan=plan, labelled=outside, held_out=inside).run(Path(scratch, "model")):
                    figures.append((*scores.places[:3], scores.typed.f1))
        rows = [*enumerate(figures, 1), ("mean", np.mean(figures, 0)), ("sd", np.std(figures, 0, ddof=1))]
        return [(str(name), *np.round(values, 4).tolist()) for name, values in rows]


def _frame(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows), columns=list(columns))
