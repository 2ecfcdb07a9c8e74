"""The fitted Neural SDE. Sampling needs NumPy alone."""

from functools import cached_property
from typing import Self

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.neural.sde import conditions
from marketloom.neural.sde.network import Architecture, Network
from marketloom.neural.sde.solvers import SOLVERS
from marketloom.scenarios import Block, ScenarioModel


class NeuralSDE(ScenarioModel):
    """Scenarios from a Neural SDE."""

    kind = "sde"

    def travel(self, block: Block) -> np.ndarray:
        network = Network(self.frame, Architecture(**self.settings["architecture"]))
        features = conditions.features(self.frame, self._described[block.starts], block.codes)
        arrays, state = network.assemble(self.weights, features, block.random)
        drive = network.drive(
            block.random, len(features), block.durations[None], block.stamps[None]
        )
        points, _ = SOLVERS[network.architecture.solver](network.field(arrays), state, drive)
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
