"""The Neural SDE as a Torch module: the solver's reverse pass joined to autograd."""

from typing import Any

import numpy as np
import torch

from marketloom.neural.sde.network import Network
from marketloom.neural.sde.solvers import SOLVERS
from marketloom.neural.training import Diverged
from marketloom.scenarios import Batch


class Generator(torch.nn.Module):
    """Draws moves in the model's units, differentiably."""

    def __init__(self, network: Network, weights: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.network = network
        for name, array in weights.items():
            trained = not name.startswith("fixed_") and array.size > 0
            self.register_parameter(name, torch.nn.Parameter(torch.tensor(array), trained))

    def forward(self, batch: Batch, samples: int, random: np.random.Generator) -> torch.Tensor:
        """(step, channel, path) moves: `samples` paths in a row for each window of `batch`."""
        network = self.network
        features = np.repeat(network.features(batch), samples, axis=0)
        arrays, state = network.assemble(dict(self.named_parameters()), features, random)
        taped = torch.is_grad_enabled()
        drive = network.drive(random, len(features), batch.durations, batch.stamps, taped)
        points = _Solve.apply(network, drive, list(arrays), state, *arrays.values())
        if not points[-1].isfinite().all():
            raise Diverged("the paths are not finite")
        return points[network.warm_up :].diff(dim=0).float()

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights, for a model folder."""
        return {name: weight.numpy(force=True).copy() for name, weight in self.named_parameters()}


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, network: Network, drive: Any, names: list[str], *tensors: Any) -> Any:
        state, *arrays = map(_quickest, tensors)
        context.field = network.field(dict(zip(names, arrays, strict=True)))
        with np.errstate(all="ignore"):
            points, context.pull = SOLVERS[network.architecture.solver](context.field, state, drive)
        return torch.as_tensor(points)

    @staticmethod
    def backward(context: Any, by_points: Any) -> Any:
        with np.errstate(all="ignore"):
            by_state = context.pull(_quickest(by_points))
        return (
            None,
            None,
            None,
            *map(torch.as_tensor, [by_state, *context.field.gradients.values()]),
        )


def _quickest(tensor: torch.Tensor) -> Any:
    # On small arrays NumPy's calls cost a fraction of Torch's.
    tensor = tensor.detach().contiguous()
    return tensor.numpy() if tensor.is_cpu else tensor
