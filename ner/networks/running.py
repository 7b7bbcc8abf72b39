"""Running a network in torch."""

from collections.abc import Mapping

import numpy as np
import torch

from ner.features import Batch, split_batch
from skilltide_core.errors import SkilltideError


def tensors(arrays: Mapping[str, np.ndarray], device: str | torch.device) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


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
