"""Trains the convolutional tagger and saves it in int8."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ner.arrays import lengths_of
from ner.embeddings import TABLES
from ner.engines import NETWORK
from ner.folder import write_model
from ner.labels.sentences import LabelledSentence
from ner.lexicon import Lexicon
from ner.networks.convolutional import ConvolutionalTagger
from ner.training.examples import Examples, character_rows, targets_of
from ner.training.export import onnx_graph, quantise
from ner.training.loop import Job, fit_tagger
from ner.training.swaps import swapped_copies
from ner.training.terms import Phrases, lexicon_and_examples

WIDTH, DILATIONS = 96, (1, 2, 4, 8)
_BATCH, _EPOCHS, _LEAST_CHARACTERS, _MOST_VERSIONS = 4096, 3, 1_000_000, 10
_CALIBRATION_SENTENCES = 1500


def train_cnn(
    job: Job, sentences: Sequence[LabelledSentence], phrases: Phrases, folder: Path, epochs: float | None = None
) -> None:
    """More than a few passes would learn the labels by heart, so those see copies with swapped mentions."""
    order = job.order(lengths_of([sentence.string for sentence in sentences]), epochs, _EPOCHS, _LEAST_CHARACTERS)
    passes = len(order) / len(sentences)
    versions = min(math.ceil(passes / 2), _MOST_VERSIONS) if passes > _EPOCHS else 1
    every = [*sentences, *swapped_copies(sentences, versions - 1, job.random)]
    lexicon, examples = lexicon_and_examples(every, targets_of(every, job.types), phrases)
    train_student(job, lexicon, examples, job.shuffled(np.arange(len(every)), len(order) / len(every)), folder)


def train_student(
    job: Job,
    lexicon: Lexicon,
    examples: Examples,
    order: np.ndarray,
    folder: Path,
    network: ConvolutionalTagger | None = None,
) -> ConvolutionalTagger:
    """`order` lists the sentences to learn from, repeats and all. A `network` that is given is trained further."""
    if network is None:
        characters = character_rows(examples.batch.points, 1 << TABLES["character"].bits, least=3)
        network = ConvolutionalTagger(examples.targets.shape[1], characters, WIDTH, DILATIONS)
    network.to(job.device)
    tables, (*hidden, last) = list(network.tables.values()), network.layers
    dense = [
        {"params": [table.weight for table in tables if not table.sparse], "lr": 2e-2},
        {"params": [last.weight, *(layer.bias for layer in network.layers)], "lr": 3e-3},
    ]
    optimisers = [
        torch.optim.Muon([layer.weight for layer in hidden], 1e-2, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adagrad([table.weight for table in tables if table.sparse], 0.2, initial_accumulator_value=1e-7),
        torch.optim.AdamW(dense, weight_decay=0.02, fused=True),
    ]
    with torch.sparse.check_sparse_tensor_invariants(enable=False):
        fit_tagger(job, network, optimisers, examples, examples.steps(order, _BATCH))
    weights = quantise(network, examples.take(order[:_CALIBRATION_SENTENCES]).batch)
    settings = job.decoding | {"dilations": DILATIONS}
    graph = onnx_graph(weights, len(DILATIONS))
    write_model(folder, "cnn", job.types, settings, weights | lexicon.weights(), {NETWORK: graph})
    return network
