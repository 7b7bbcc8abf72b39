"""Trains the published taggers over character embeddings."""

import io
import logging
import warnings
from collections.abc import Sequence

import numpy as np
import torch

from ner.arrays import code_points, from_code_points
from ner.engines import NETWORK
from ner.features import lower_points
from ner.folder import write_model
from ner.lexicon import Lexicon
from ner.methods import Plan
from ner.networks.published import EMBEDDING, EMBEDDING_SPREAD, CharacterNetwork, PublishedTagger, published_network
from ner.networks.running import tensors
from ner.training.examples import Examples, character_rows
from ner.training.loop import Job, fit_tagger
from ner.training.unlabelled import Pool
from ner.word_features import CHARACTERS

RATE, SENTENCES, _FALLING = 1e-3, 20, 0.25
#: At this rate a recurrent network needs some thousands of updates, however small the training set.
EPOCHS, LEAST_CHARACTERS = 4, 1_600_000
CBOW_CHARACTERS, _CBOW_EPOCHS = 10_000_000, 3
log = logging.getLogger("skilltide")


def train_published(job: Job, plan: Plan, examples: Examples, pool: Pool) -> None:
    network = new_network(job, plan, examples, pool)
    fit_published(job, network, examples, job.order(examples.batch.lengths, plan.epochs, EPOCHS, LEAST_CHARACTERS))
    save_published(job, plan, network, examples)


def new_network(job: Job, plan: Plan, examples: Examples, pool: Pool) -> CharacterNetwork:
    """Unlabelled sentences add their characters to the vocabulary and, unless it is switched off, pretrain them."""
    unlabelled = [from_code_points(lower_points([string])) for string in pool.sample(CBOW_CHARACTERS, job.random)]
    points = np.concatenate([examples.batch.points, code_points("".join(unlabelled))])
    characters = character_rows(points, CHARACTERS, least=2)
    network = published_network(plan.model, plan.parts, examples.targets.shape[1], characters)
    if unlabelled and "cbow" in plan.parts:
        labelled = map(from_code_points, np.split(examples.batch.points, examples.starts[1:]))
        rows, vectors = _cbow([*labelled, *unlabelled], characters, plan.seed)
        for tagger in network.modules():
            if isinstance(tagger, PublishedTagger):
                tagger.tables["character"].weight.data[rows] = torch.from_numpy(vectors)
    return network.to(job.device)


def _cbow(sentences: Sequence[str], characters: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    from gensim.models import Word2Vec

    log.info("  Pretraining character embeddings on %s characters", f"{sum(map(len, sentences)):,}")
    # One worker, since more would make the result depend on their timing.
    model = Word2Vec(sentences, vector_size=EMBEDDING, min_count=1, epochs=_CBOW_EPOCHS, workers=1, seed=seed % 2**32)
    rows = characters[code_points("".join(model.wv.index_to_key))].astype(np.int64)
    vectors = model.wv.get_normed_vectors() * np.float32(EMBEDDING_SPREAD * EMBEDDING**0.5)
    return rows[rows > 0], vectors[rows > 0]


def fit_published(job: Job, network: CharacterNetwork, examples: Examples, order: np.ndarray) -> None:
    optimiser = torch.optim.Adam(network.parameters(), RATE, fused=True)
    fit_tagger(job, network, [optimiser], examples, examples.steps_alike(order, SENTENCES, job.random), _FALLING)


def save_published(job: Job, plan: Plan, network: CharacterNetwork, examples: Examples) -> None:
    """With an ONNX graph for one sentence, which needs no torch and is four times as fast."""
    network.cpu().eval()
    inputs, graph = tensors(network.inputs(examples.take(np.arange(1)).batch), "cpu"), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # torch's newer exporter writes the length of this example into a recurrent layer.
        names = {"input_names": list(inputs), "dynamic_axes": {"columns": {1: "places"}}}
        torch.onnx.export(network, tuple(inputs.values()), graph, dynamo=False, **names)  # type: ignore[arg-type]
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    weights |= {"characters": network.characters, **Lexicon.empty().weights()}
    settings = job.decoding | {"parts": [part for part in plan.parts if part != "cbow"]}
    write_model(plan.output, plan.model, job.types, settings, weights, {NETWORK: graph.getvalue()})
