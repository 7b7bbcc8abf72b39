"""Where a model runs."""

from pathlib import Path

from skilltide_core.errors import SkilltideError

# The NVIDIA driver's control device on Linux, and the GPU device under WSL.
_DEVICE_FILES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))


def choose_device(device: str) -> str:
    """`cpu` or `cuda`. Importing torch takes seconds, so `auto` does it only on a machine with a GPU."""
    if device not in ("auto", "cpu", "cuda"):
        raise SkilltideError(f"There is no device called {device}.", "Use auto, cpu or cuda.")
    if device == "cpu" or (device == "auto" and not any(path.exists() for path in _DEVICE_FILES)):
        return "cpu"
    obstacle = _obstacle_to_cuda()
    if obstacle and device == "cuda":
        raise SkilltideError(
            f"--device cuda cannot be used: {obstacle}.",
            "Use --device cpu. With an NVIDIA GPU, run in skilltide's folder: pip install -e '.[gpu]'",
        )
    return "cpu" if obstacle else "cuda"


def _obstacle_to_cuda() -> str | None:
    try:
        import torch
    except ImportError:
        return "torch is not installed"
    if torch.version.cuda is None:
        return "the installed torch was built without CUDA"
    return None if torch.cuda.is_available() else "torch finds no CUDA device"
