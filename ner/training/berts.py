"""Trains the taggers that are built on a pretrained BERT."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from ner.arrays import by_budget, ranges
from ner.features import split_batch
from ner.folder import write_model
from ner.labels.sentences import LabelledSentence
from ner.lexicon import Lexicon
from ner.methods import Method, Plan
from ner.networks.bert import NETWORKS, ROW, TOKENIZER, BertBiLstm, BertNetwork
from ner.networks.recurrent import padded
from ner.networks.running import tensors
from ner.training.examples import Examples, targets_of
from ner.training.loop import Job, fit, fit_tagger, mixed_precision, tagging_loss
from ner.training.terms import Phrases, lexicon_and_examples
from skilltide_core.errors import SkilltideError

TEACHER_LAYERS = 6
_TEACHER_BATCH, _TEACHER_RATE, _TEACHER_DECAY, _TEACHER_EPOCHS = 1300, 1.3e-4, 0.85, 1
_TUNED_BATCH, _TUNED_RATE, _TUNED_DECAY, _TUNED_EPOCHS, _TUNED_LEAST = 640, 8e-5, 0.92, 3, 300_000
_FROZEN_SENTENCES, _FROZEN_EPOCHS, _FROZEN_LEAST = 20, 4, 1_500_000
_HEAD_RATE = 1.5e-3
_ENCODED_CHARACTERS = 2048
log = logging.getLogger("skilltide")


def train_teacher(job: Job, plan: Plan, sentences: Sequence[LabelledSentence], phrases: Phrases) -> None:
    lexicon, examples = lexicon_and_examples(sentences, targets_of(sentences, job.types), phrases, parts_of_speech=True)
    order = job.order(examples.batch.lengths, plan.epochs, _TEACHER_EPOCHS)
    network = _pretrained(job, Method.bert, plan.pretrained, examples, TEACHER_LAYERS, dropout=0.0)
    head = torch.nn.ModuleList([network.narrow, network.layers, network.output])
    rates = _layer_rates(network, _TEACHER_RATE, _TEACHER_DECAY)
    optimiser = _optimiser(rates | {network.hints: 2e-4, network.features: 3e-3, head: 5e-4})
    fit_tagger(job, network, [optimiser], examples, examples.steps(order, _TEACHER_BATCH))
    _save(job, Method.bert, network, lexicon, plan.output)


def train_bert_bilstm(job: Job, plan: Plan, examples: Examples) -> None:
    network = _pretrained(job, plan.model, plan.pretrained, examples, None, dropout=0.1)
    head: dict[Any, float] = {torch.nn.ModuleList([network.places, network.recurrent, network.output]): _HEAD_RATE}
    lengths = examples.batch.lengths
    if "fine-tuning" in plan.parts:
        order = job.order(lengths, plan.epochs, _TUNED_EPOCHS, _TUNED_LEAST)
        optimiser = _optimiser(_layer_rates(network, _TUNED_RATE, _TUNED_DECAY) | head)
        fit_tagger(job, network, [optimiser], examples, [order[s] for s in by_budget(lengths[order], _TUNED_BATCH)])
    else:
        order = job.order(lengths, plan.epochs, _FROZEN_EPOCHS, _FROZEN_LEAST)
        steps = examples.steps_alike(order, _FROZEN_SENTENCES, job.random)
        _fit_frozen(job, network, _optimiser(head), examples, steps)
    _save(job, plan.model, network, Lexicon.empty(), plan.output)


def _fit_frozen(
    job: Job, network: BertBiLstm, optimiser: torch.optim.Optimizer, examples: Examples, steps: list[np.ndarray]
) -> None:
    """The BERT reads each sentence once, and its vectors are kept: 1.5 kB for each character."""
    log.info("  Reading %s characters with the frozen BERT", f"{len(examples.targets):,}")
    vectors = torch.empty(len(examples.targets), network.bert.config.hidden_size, dtype=torch.bfloat16)
    places, done = torch.empty(len(vectors), dtype=torch.int64), 0
    with torch.no_grad(), mixed_precision(job.device):
        for batch in split_batch(examples.batch, _ENCODED_CHARACTERS):
            pieces, rows = tensors(network.pieces(batch), job.device), slice(done, done + len(batch.points))
            places[rows] = pieces.pop("place")
            vectors[rows], done = network.eval().vectors(**pieces), rows.stop
    usual = examples.characters_per_step(steps)

    def loss_of(sentences: np.ndarray) -> torch.Tensor:
        some = examples.take(sentences)
        rows = ranges(examples.starts[sentences], some.batch.lengths)
        shape = tensors({"rows": padded(some.batch.lengths), "lengths": some.batch.lengths}, job.device)
        scores = network.head(vectors[rows].to(job.device), places[rows].to(job.device), **shape)
        return tagging_loss(scores, some, job.typed) / usual

    fit(network, [optimiser], steps, loss_of)


def _layer_rates(network: BertNetwork, top: float, decay: float) -> dict[Any, float]:
    """Lower layers learn more slowly, and the word pieces' embeddings not at all."""
    network.bert.embeddings.word_embeddings.requires_grad_(False)
    layers = [*reversed(network.bert.encoder.layer), network.bert.embeddings]
    return {layer: top * decay**depth for depth, layer in enumerate(layers)}


def _optimiser(rates: dict[Any, float]) -> torch.optim.Optimizer:
    groups = [{"params": [p for p in part.parameters() if p.requires_grad], "lr": lr} for part, lr in rates.items()]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)


def _save(job: Job, method: str, network: BertNetwork, lexicon: Lexicon, folder: Path) -> None:
    weights = {name: tensor.half().cpu().numpy() for name, tensor in network.state_dict().items()}
    settings = job.decoding | {"bert": network.bert.config.to_diff_dict()}
    tokenizer = network.tokenizer.to_str().encode()
    write_model(folder, method, job.types, settings, weights | lexicon.weights(), {TOKENIZER: tokenizer})


def _pretrained(job: Job, method: str, name: str, examples: Examples, layers: int | None, dropout: float) -> Any:
    transformers.logging.set_verbosity_error()  # It would list every weight of the layers that are left out.
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        if config.model_type != "bert" or config.max_position_embeddings < ROW:
            raise ValueError(f"it is not a BERT that reads {ROW} word pieces")
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        config.hidden_dropout_prob, config.attention_probs_dropout_prob = dropout, 0.0
        bert = transformers.BertModel.from_pretrained(
            name, config=config, add_pooling_layer=False, use_safetensors=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        remedy = "Give --pretrained a folder, or the name of a BERT on the Hugging Face Hub, with safetensors weights."
        raise SkilltideError(f"Cannot load {name}: {cause}", remedy) from error
    network = NETWORKS[method](examples.targets.shape[1], config.to_diff_dict(), tokenizer)
    network.bert.load_state_dict(bert.state_dict())
    return network.to(job.device)
