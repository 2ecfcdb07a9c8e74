"""The fitted Neural SDE. Sampling on the CPU needs NumPy alone."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.core.timeline import without_closures
from marketloom.neural.device import computed_on
from marketloom.neural.sde import conditions
from marketloom.neural.sde.filtering import LONGEST_PAST, Filter
from marketloom.neural.sde.network import Architecture, Network
from marketloom.scenarios import Block, DailyCycle, ScenarioModel
from marketloom.scenarios.calendar import seconds


@dataclass(frozen=True, eq=False, repr=False)
class NeuralSDE(ScenarioModel):
    """Scenarios from a Neural SDE.

    Given recent data, paths go on from its time of day and its volatility. Otherwise, unless the
    model has a history, each starts from a random time of day and volatility, as windows do.

    Attributes:
        timed: whether recent data has told the time of day.
        today: (member, hidden) states to start from, inferred from recent data.
    """

    device: str = "cpu"
    timed: bool = False
    today: np.ndarray | None = None

    kind = "sde"

    def on(self, device: str) -> Self:
        """A copy that samples on the device that Torch knows by this name."""
        return replace(self, device=device)

    def given(self, history: Paths) -> Self:
        model, timed = super().given(history), history.dates is not None
        if self.frame.seasonal and not timed:
            raise DataError("this model uses the time of day, so the history needs timestamps")
        return replace(model, timed=timed, today=self._states_after(history, model))

    def travel(self, block: Block) -> np.ndarray:
        network, random = replace(self._network, settled=self.today is not None), block.random
        features = conditions.features(self.frame, self._described[block.starts], block.codes)
        arrays, state = network.assemble(self.weights, features, random)
        if self.today is not None:
            state[network.assets :] = random.choice(self.today, len(features)).T
        drive = network.drive(random, len(features), block.durations[None], block.stamps[None])
        if self.device == "cpu":
            points = network.solved(arrays, state, drive)
        else:
            from marketloom.neural.sde.generator import solve

            points = computed_on(self.device, partial(solve, network, drive), arrays, state)
        points = points[network.warm_up :].transpose(2, 0, 1)
        if self.cycle is None:
            return points[:, 1:] - points[:, :1]
        if self.timed:
            factors = self.cycle.at(block.stamps[1:])
        else:
            elapsed = block.durations.cumsum() * self.frame.calendar.step
            factors = self.cycle.from_any_time(elapsed, len(features), random)
        return (np.diff(points, axis=1) * factors).cumsum(axis=1, dtype=np.float64)

    @cached_property
    def cycle(self) -> DailyCycle | None:
        """The daily cycle of volatility, if the data was intraday and there is no history."""
        return DailyCycle.stored_in(self.weights)

    def _states_after(self, history: Paths, model: Self) -> np.ndarray | None:
        """The filtered states, where `model` is the copy that has taken `history` in."""
        values = model.outlook.pasts[:, -LONGEST_PAST - 1 :]
        if not self.settings.get("filters") or values.shape[1] < 2:
            return None
        joined, kept = without_closures(history)
        latest = slice(-values.shape[1], None)
        recent = Paths(values, joined.times[..., latest], self.frame.channels)
        moves = self.frame.unit_moves(recent)[0]
        if self.cycle and history.dates is not None:
            moves /= self.cycle.at(seconds(history.points(kept[latest]).stamps()[0, 1:]))
        return self._filter.states_after(moves)

    @cached_property
    def _network(self) -> Network:
        return Network(self.frame, Architecture(**self.settings["architecture"]))

    @cached_property
    def _filter(self) -> Filter:
        return Filter(self._network, self.weights)

    @cached_property
    def _described(self) -> np.ndarray:
        past = self.frame.levels(self.outlook.pasts[:, -self.frame.past :])
        return conditions.of_past(self.frame, past)
