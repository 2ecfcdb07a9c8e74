"""The Neural SDE as a Torch module: the solver's reverse pass joined to autograd."""

from functools import partial
from typing import Any, cast

import numpy as np
import torch

from marketloom.neural.device import MOST_GRAPHED_STEPS, replayed
from marketloom.neural.optimiser import Diverged
from marketloom.neural.sde.drive import Drive
from marketloom.neural.sde.field import Arrays, Field
from marketloom.neural.sde.network import Network
from marketloom.neural.sde.solvers import SOLVERS
from marketloom.neural.weights import Weights
from marketloom.scenarios import Batch, DailyCycle


class Generator(Weights):
    """Draws moves in the model's units, differentiably."""

    def __init__(
        self, network: Network, weights: dict[str, np.ndarray], cycle: DailyCycle | None
    ) -> None:
        super().__init__(weights)
        self.network, self.cycle = network, cycle

    def forward(self, batch: Batch, samples: int, random: np.random.Generator) -> torch.Tensor:
        """(step, channel, path) moves: `samples` paths in a row for each window of `batch`."""
        network = self.network
        features = np.repeat(network.features(batch), samples, axis=0)
        arrays, state = network.assemble(self.tensors(), features, random)
        taped = torch.is_grad_enabled()
        drive = network.drive(random, len(features), batch.durations, batch.stamps, taped)
        points = solve(network, drive, arrays, state)
        if not points[-1].isfinite().all():
            raise Diverged("the paths are not finite")
        moves = points[network.warm_up :].diff(dim=0).float()
        if self.cycle is None:
            return moves
        factors = np.repeat(self.cycle.at(batch.stamps[:, 1:]), samples, axis=0)
        return moves * torch.from_numpy(factors).permute(1, 2, 0).to(moves)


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
        gradients = by_state, *context.field.gradients.values()
        return None, None, None, *map(torch.as_tensor, gradients)


def _quickest(tensor: torch.Tensor) -> Any:
    # On small arrays NumPy's calls cost a fraction of Torch's.
    tensor = tensor.detach().contiguous()
    return tensor.numpy() if tensor.is_cpu else tensor
