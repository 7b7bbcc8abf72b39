"""Running a network in torch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from ner.features import Batch, split_batch
from skilltide_core.errors import SkilltideError


def tensors(arrays: Mapping[str, np.ndarray], device: str | torch.device) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def with_weights(network: torch.nn.Module, weights: Mapping[str, np.ndarray]) -> torch.nn.Module:
    network.load_state_dict({name: torch.from_numpy(weights[name]) for name in network.state_dict()})
    return network


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """torch's number of threads belongs to the whole process, so it is put back. None leaves it as it is."""
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class TorchEngine:
    """Halves its batches, for good, whenever the device runs out of memory."""

    budget: int

    def run(self, batch: Batch) -> torch.Tensor:
        """[characters, tags + types]."""
        raise NotImplementedError

    def scores(self, batch: Batch) -> np.ndarray:
        while True:
            try:
                with torch.inference_mode():
                    parts = [self.run(part).float().T.contiguous().cpu() for part in split_batch(batch, self.budget)]
                return torch.cat(parts, 1).numpy()
            except torch.OutOfMemoryError as error:
                if self.budget == 1:
                    remedy = "Free some of its memory, or use --device cpu."
                    raise SkilltideError("The GPU has no room for even one sentence.", remedy) from error
                self.budget = max(min(self.budget, len(batch.points)) // 2, 1)


class NetworkEngine(TorchEngine):
    """Runs any network whose `inputs(batch)` gives the arguments from which it scores each character."""

    def __init__(
        self, network: Any, device: str, parts_of_speech: bool, budget: int, threads: int | None = None
    ) -> None:
        self.network, self._device, self.overlaps = network.to(device).eval(), device, device == "cuda"
        self.parts_of_speech, self.budget, self.threads = parts_of_speech, budget, threads

    def run(self, batch: Batch) -> torch.Tensor:
        with using_threads(self.threads), torch.autocast(self._device, torch.float16, enabled=self._device == "cuda"):
            return self.network(**tensors(self.network.inputs(batch), self._device))
