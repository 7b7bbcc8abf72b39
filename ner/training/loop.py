"""The one training loop, and the taggers' loss."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import nn

from ner import crf
from ner.training.examples import Examples

Step = TypeVar("Step")
WARM_UP = 0.04
_REPORT_SECONDS = 180
log = logging.getLogger("skilltide")


def mixed_precision(device: str) -> torch.autocast:
    """bfloat16 where the hardware has it: four times as fast on a CPU that does, far slower on one that does not."""
    native = torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device, torch.bfloat16, enabled=native)


def fit(
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    steps: Sequence[Step],
    loss_of: Callable[[Step], torch.Tensor],
    checkpoint: Callable[[], Any] = lambda: None,
) -> None:
    """Takes one update for each step. Learning rates rise briefly and then fall in a line to zero."""
    groups = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    device = next(network.parameters()).device.type
    losses, reported = [], time.monotonic()
    network.train()
    for done, step in enumerate(steps, 1):
        progress = (done - 0.5) / len(steps)
        for group, peak in groups:
            group["lr"] = peak * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        with mixed_precision(device):
            loss = loss_of(step)
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.item())
        if done in (20, len(steps)) or time.monotonic() - reported > _REPORT_SECONDS:
            log.info("step %d of %d, loss %.4f", done, len(steps), sum(losses) / len(losses))
            losses, reported = [], time.monotonic()
            checkpoint()
    network.eval()


def tagging_loss(scores: torch.Tensor, examples: Examples) -> torch.Tensor:
    """For each character, the CRF's cross-entropy against the targets, plus that of the types inside spans."""
    scores = scores.float()
    targets = torch.from_numpy(examples.targets).to(scores)
    tags, types = scores[:, : crf.TAGS], scores[:, crf.TAGS :]
    chain = crf.forward_backward(tags.detach().cpu().numpy().T, examples.batch.lengths)
    # The marginals are the gradient of the log partition function; this gives it that value and that gradient.
    log_partition = chain.log_partition + ((tags - tags.detach()) * torch.from_numpy(chain.marginals.T).to(tags)).sum()
    boundaries = log_partition - (tags * targets[:, : crf.TAGS]).sum()
    return (boundaries - 0.2 * (types.log_softmax(1) * targets[:, crf.TAGS :]).sum()) / len(scores)
