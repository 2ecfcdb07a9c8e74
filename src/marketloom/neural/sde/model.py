"""The fitted Neural SDE. Sampling on the CPU needs NumPy alone."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.neural.device import computed_on
from marketloom.neural.sde import conditions
from marketloom.neural.sde.network import Architecture, Network
from marketloom.neural.sde.solvers import SOLVERS
from marketloom.scenarios import Block, ScenarioModel


@dataclass(frozen=True, eq=False)
class NeuralSDE(ScenarioModel):
    """Scenarios from a Neural SDE."""

    device: str = "cpu"

    kind = "sde"

    def on(self, device: str) -> Self:
        """A copy that samples on the device that Torch knows by this name."""
        return replace(self, device=device)

    def travel(self, block: Block) -> np.ndarray:
        network = Network(self.frame, Architecture(**self.settings["architecture"]))
        features = conditions.features(self.frame, self._described[block.starts], block.codes)
        arrays, state = network.assemble(self.weights, features, block.random)
        drive = network.drive(
            block.random, len(features), block.durations[None], block.stamps[None]
        )
        if self.device == "cpu":
            points, _ = SOLVERS[network.architecture.solver](network.field(arrays), state, drive)
        else:
            from marketloom.neural.sde.generator import solve

            points = computed_on(self.device, partial(solve, network, drive), arrays, state)
        points = points[network.warm_up :]
        return (points[1:] - points[0]).transpose(2, 0, 1)

    def given(self, history: Paths) -> Self:
        if self.frame.seasonal and history.dates is None:
            raise DataError("this model uses the time of day, so the history needs timestamps")
        return super().given(history)

    @cached_property
    def _described(self) -> np.ndarray:
        past = self.frame.levels(self.outlook.pasts[:, -self.frame.past :])
        return conditions.of_past(self.frame, past)
