"""Trains the classic CRF. CRFsuite brings its own optimiser."""

import math
import tempfile
from itertools import pairwise
from pathlib import Path

import pycrfsuite

from ner.arrays import offsets_of
from ner.crfsuite import MODEL, features, tag_names
from ner.folder import write_model
from ner.lexicon import Lexicon
from ner.methods import Plan
from ner.training.examples import Examples
from ner.training.loop import Job

ITERATIONS = 100
_PENALTIES = {"c1": 0.1, "c2": 0.05}


def train_crf(job: Job, plan: Plan, examples: Examples) -> None:
    choices = {"max_iterations": math.ceil(plan.epochs or ITERATIONS), "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer("lbfgs", _PENALTIES | choices, verbose=False)
    names, offsets = tag_names(examples.targets), offsets_of(examples.batch.lengths)
    for sentence, (first, stop) in zip(features(examples.batch, plan.parts), pairwise(offsets), strict=True):
        trainer.append(sentence, names[first:stop])
    with tempfile.TemporaryDirectory() as scratch:
        trainer.train(str(Path(scratch, MODEL)))
        model = Path(scratch, MODEL).read_bytes()
    settings = job.decoding | {"parts": plan.parts}
    write_model(plan.output, plan.model, job.types, settings, Lexicon.empty().weights(), {MODEL: model})
