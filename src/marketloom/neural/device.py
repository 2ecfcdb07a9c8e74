"""Where a neural model runs. Choosing the CPU imports no Torch."""

from __future__ import annotations

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from marketloom.core.errors import ModelError, SettingError

if TYPE_CHECKING:
    import numpy as np
    from torch import Tensor

_DEVICES = ("auto", "cpu", "cuda")
# A graph holds every step's inputs at once, so longer loops run without one.
MOST_GRAPHED_STEPS = 2048

_MOST_GRAPHS = 8
_graphs: OrderedDict[Hashable, Any] = OrderedDict()
# Threads take turns to solve. On the CPU, a loop of small NumPy calls loses more to passing the GIL
# around than it gains. On a GPU, a capture needs the device alone, and replays share their buffers.
SOLVING = threading.Lock()


def resolve(device: str, scheduler: str | None = None) -> str:
    """Torch's name for `auto`, `cpu` or `cuda`. `auto` is the CPU."""
    if device not in _DEVICES:
        raise SettingError(f"--device must be auto, cpu or cuda, not {device!r}")
    if device != "cuda":
        return "cpu"
    if scheduler is not None:
        raise SettingError("--device cuda uses this machine's GPU; leave out --scheduler")
    return _gpu()


def _gpu() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    cause = "Torch finds no GPU" if torch.version.cuda else "this build of Torch has no CUDA"
    raise SettingError(f"--device cuda needs an NVIDIA GPU, but {cause}; use --device cpu")


@contextmanager
def gpu_memory() -> Iterator[None]:
    """Turn the GPU's running out of memory into an error that says what to do."""
    try:
        yield
    except RuntimeError as error:
        # Torch's allocator, the driver, Triton and cuBLAS each report it in their own way.
        torch, text = sys.modules.get("torch"), str(error)
        from_driver = "CUDA" in text and ("out of memory" in text or "ALLOC_FAILED" in text)
        if not (from_driver or (torch and isinstance(error, torch.OutOfMemoryError))):
            raise
        _graphs.clear()
        raise ModelError(
            "the GPU ran out of memory; close other programs that use it, choose shorter paths "
            "or a smaller model, or use --device cpu"
        ) from None


def computed_on(device: str, function: Callable[..., Tensor], *arrays: Any) -> np.ndarray:
    """`function` of NumPy arrays, or of tables of them, as tensors on `device`."""
    import torch

    def moved(item: Any) -> Any:
        if isinstance(item, dict):
            return {name: moved(array) for name, array in item.items()}
        return torch.tensor(item, device=device)

    with SOLVING, gpu_memory(), torch.no_grad():
        return function(*map(moved, arrays)).numpy(force=True)


def replayed(key: Hashable, loop: Callable[..., Tensor], *tensors: Tensor) -> Tensor:
    """`loop(*tensors)`. On a GPU it is one launch of a CUDA graph, and its reverse pass another.

    The graph is captured once for each `key` and set of shapes. So `loop` may depend only on those
    and on `tensors`, and must not copy to or from the host. A call's reverse pass must come before
    the next call.
    """
    import torch

    if tensors[0].is_cpu:
        return loop(*tensors)
    taped = [tensor.requires_grad and torch.is_grad_enabled() for tensor in tensors]
    key = key, *taped, *((tensor.shape, tensor.dtype, tensor.device) for tensor in tensors)
    if key not in _graphs:
        samples = tuple(
            tensor.detach().clone().requires_grad_(need)
            for tensor, need in zip(tensors, taped, strict=True)
        )
        _graphs[key] = torch.cuda.make_graphed_callables(loop, samples, allow_unused_input=True)
        if len(_graphs) > _MOST_GRAPHS:
            _graphs.popitem(last=False)
    _graphs.move_to_end(key)
    return _graphs[key](*tensors).clone()  # the next replay overwrites the graph's own
