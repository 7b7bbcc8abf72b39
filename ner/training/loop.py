"""The one training loop, and the taggers' loss."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import nn

from ner import crf
from ner.features import FIRST_TERM_COLUMN
from ner.networks.running import tensors
from ner.training.examples import Examples

Step = TypeVar("Step")
WARM_UP = 0.04
WITHOUT_LEXICON = 0.3  # The share of sentences shown with no known terms, so that context is learnt too.
_LEAST, _MOST_EPOCHS = 600_000, 200
_TYPE_WEIGHT = 0.2
_REPORT_SECONDS = 60
log = logging.getLogger("skilltide")


@dataclass(frozen=True)
class Job:
    """What every stage of one training shares."""

    types: list[str]
    device: str
    random: np.random.Generator
    typed: bool = False  # Whether the CRF's chain is.
    leading_texts: float = math.inf  # How many of the labelled texts are from the first file.
    threshold: float = 0.4  # The least probability of a span. F1 is flat from here to 0.5.

    @property
    def decoding(self) -> dict[str, Any]:
        """The settings that every tagger's card holds."""
        return {"threshold": self.threshold, "typed": self.typed}

    def shuffled(self, sentences: np.ndarray, epochs: float) -> np.ndarray:
        passes = [self.random.permutation(sentences) for _ in range(math.ceil(epochs))]
        return np.concatenate(passes)[: math.ceil(epochs * len(sentences))]

    def order(self, lengths: np.ndarray, epochs: float | None, usual: float, least: int = _LEAST) -> np.ndarray:
        """Shuffled passes over sentences. Without `epochs`, a small set has enough to make `least` characters."""
        enough = min(least / lengths.sum(), _MOST_EPOCHS)
        return self.shuffled(np.arange(len(lengths)), epochs or max(usual, enough))


def has_bfloat16(device: str) -> bool:
    """It is four times as fast as float32 on a CPU that has it, and far slower on one that has not."""
    return torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: str) -> torch.autocast:
    return torch.autocast(device, torch.bfloat16, enabled=has_bfloat16(device))


def fit(
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    steps: Sequence[Step],
    loss_of: Callable[[Step], torch.Tensor],
    falling: float = 1 - WARM_UP,
) -> None:
    """Takes one update for each step. Learning rates rise briefly, and fall to zero over the last `falling` of them."""
    groups = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    device = next(network.parameters()).device.type
    losses, reported = [], time.monotonic()
    network.train()
    for done, step in enumerate(steps, 1):
        progress = (done - 0.5) / len(steps)
        for group, peak in groups:
            group["lr"] = peak * min(progress / WARM_UP, 1, (1 - progress) / falling)
        with mixed_precision(device):
            loss = loss_of(step)
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.item())
        if done == len(steps) or time.monotonic() - reported > _REPORT_SECONDS:
            log.info("  step %d of %d, loss %.4f", done, len(steps), sum(losses) / len(losses))
            losses, reported = [], time.monotonic()
    network.eval()


def fit_tagger(
    job: Job,
    network: Any,
    optimisers: Sequence[torch.optim.Optimizer],
    examples: Examples,
    steps: list[np.ndarray],
    falling: float = 1 - WARM_UP,
) -> None:
    """For any network whose `inputs(batch)` gives the arguments from which it scores each character."""
    usual = examples.characters_per_step(steps)

    def loss_of(sentences: np.ndarray) -> torch.Tensor:
        some = examples.take(sentences)
        unaided = job.random.random(len(some)) < WITHOUT_LEXICON
        some.batch.columns[FIRST_TERM_COLUMN:, np.repeat(unaided, some.batch.lengths)] = 0
        return tagging_loss(network(**tensors(network.inputs(some.batch), job.device)), some, job.typed) / usual

    fit(network, optimisers, steps, loss_of, falling)


def tagging_loss(scores: torch.Tensor, examples: Examples, typed: bool) -> torch.Tensor:
    """Summed over the characters, the CRF's cross-entropy against the targets, plus that of the types inside spans."""
    scores = scores.float()
    targets = torch.from_numpy(examples.targets).to(scores)
    tags, types = scores[:, : crf.TAGS], scores[:, crf.TAGS :].log_softmax(1)
    given = scores.detach().cpu().numpy().T
    chain = crf.forward_backward(given[: crf.TAGS], examples.batch.lengths, given[crf.TAGS :] if typed else None)
    marginals = torch.from_numpy(chain.marginals).to(scores)
    # The marginals are the gradient of the log partition function; this gives it that value and that gradient.
    expected = (tags * marginals.sum(1).T).sum() + (types * marginals[crf.BEGIN :].sum(0).T).sum() * typed
    log_partition = chain.log_partition + expected - expected.detach()
    wanted_types = (types * targets[:, crf.TAGS :]).sum()
    return log_partition - (tags * targets[:, : crf.TAGS]).sum() - (typed + _TYPE_WEIGHT) * wanted_types
