"""The Neural SDE as a Torch module: the solver's reverse pass joined to autograd."""

from functools import partial
from typing import Any, cast

import numpy as np
import torch

from marketloom.neural.device import MOST_GRAPHED_STEPS, replayed
from marketloom.neural.sde.drive import Drive
from marketloom.neural.sde.field import Arrays, Field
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
        points = solve(network, drive, arrays, state)
        if not points[-1].isfinite().all():
            raise Diverged("the paths are not finite")
        return points[network.warm_up :].diff(dim=0).float()

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights, for a model folder."""
        return {name: weight.numpy(force=True).copy() for name, weight in self.named_parameters()}


def solve(network: Network, drive: Drive, arrays: Arrays, state: torch.Tensor) -> torch.Tensor:
    """The (point, channel, path) solution. On a GPU, Euler's loop is one CUDA graph."""
    names, solver = tuple(arrays), network.architecture.solver
    # A graph needs all the noise beforehand, which the reversible solver exists to avoid.
    if state.is_cpu or solver != "euler" or drive.steps > MOST_GRAPHED_STEPS:
        run = partial(SOLVERS[solver], drive=drive)
        return _Solve.apply(network.field, run, names, state, *arrays.values())

    def loop(*tensors: torch.Tensor) -> torch.Tensor:
        durations, inputs, noise, rates, convexity, ceiling, *weights = tensors
        field = partial(Field, rates=rates, convexity=convexity, ceiling=ceiling)
        run = partial(SOLVERS[solver], drive=cast(Drive, _Drawn(durations, inputs, noise, taped)))
        return _Solve.apply(field, run, names, *weights)

    taped, steps = drive.taped, range(drive.steps)
    drawn = (np.stack([part(step) for step in steps]) for part in (drive.inputs, drive.noise))
    fixed = drive.durations, *drawn, *network.constants
    given = (torch.tensor(array, device=state.device) for array in fixed)
    return replayed((names, taped), loop, *given, state, *arrays.values())


class _Drawn:
    """A `Drive` whose inputs and noise are tensors already."""

    def __init__(self, durations: Any, inputs: Any, noise: Any, taped: bool) -> None:
        self.durations, self.steps, self.taped = durations, len(durations), taped
        self.inputs, self.noise = inputs.__getitem__, noise.__getitem__


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, field: Any, run: Any, names: tuple[str, ...], *tensors: Any) -> Any:
        state, *arrays = map(_quickest, tensors)
        context.field = field(dict(zip(names, arrays, strict=True)))
        with np.errstate(all="ignore"):
            points, context.pull = run(context.field, state)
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
