"""Trains the convolutional tagger and saves it in int8."""

from pathlib import Path

import numpy as np
import torch

from ner.embeddings import TABLES
from ner.engines import NETWORK
from ner.folder import write_model
from ner.lexicon import Lexicon
from ner.networks.convolutional import ConvolutionalTagger
from ner.training.examples import Examples
from ner.training.export import onnx_graph, quantise
from ner.training.loop import Job, fit_tagger

WIDTH, DILATIONS = 96, (1, 2, 4, 8)
_BATCH = 4096
_CALIBRATION_SENTENCES = 1500


def train_student(
    job: Job,
    lexicon: Lexicon,
    examples: Examples,
    order: np.ndarray,
    folder: Path,
    network: ConvolutionalTagger | None = None,
) -> ConvolutionalTagger:
    """`order` lists the sentences to learn from, repeats and all. A `network` that is given is trained further."""
    network = network or ConvolutionalTagger(examples.targets.shape[1], _character_rows(examples), WIDTH, DILATIONS)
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
    settings = {"threshold": job.threshold, "dilations": DILATIONS}
    graph = onnx_graph(weights, len(DILATIONS))
    write_model(folder, "cnn", job.types, settings, weights | lexicon.weights(), {NETWORK: graph})
    return network


def _character_rows(examples: Examples) -> np.ndarray:
    """The commonest characters have a row each, and the rest share row 0."""
    counts = np.bincount(examples.batch.points, minlength=0x10000)
    common = np.argsort(-counts, kind="stable")[: (1 << TABLES["character"].bits) - 1]
    common = common[counts[common] >= 3]
    rows = np.zeros(0x10000, np.int16)
    rows[common] = np.arange(1, len(common) + 1)
    return rows
