"""What the baselines share: they are fitted to moves, and draw moves."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from marketloom.scenarios import Block, Examples, Outlook, ScenarioModel

MOST_MOVES = 500_000


class Baseline(ScenarioModel):
    """A model that ignores labels and, unless it says otherwise, the history."""

    continuous = False
    # For each parameter worth showing, the power of a move's unit that it carries.
    units: ClassVar[dict[str, int]] = {}

    @classmethod
    def fit(cls, training: Examples, validation: Examples) -> Self:
        """Fit to the training data. The validation data only says where paths start."""
        frame = replace(training.frame, labels=())
        outlook = Outlook.of(training, validation)
        return cls(frame, outlook, cls.estimate(training), {})

    @staticmethod
    @abstractmethod
    def estimate(training: Examples) -> dict[str, np.ndarray]:
        """The parameters, in the model's units. `mean` is each channel's drift for one step."""

    @abstractmethod
    def shocks(self, block: Block) -> np.ndarray:
        """(step, path, channel) moves of one step each, less the drift."""

    def travel(self, block: Block) -> np.ndarray:
        durations = block.durations[:, None, None]
        moves = self.shocks(block) * np.sqrt(durations) + self.weights["mean"] * durations
        return moves.cumsum(axis=0).transpose(1, 0, 2)

    def parameters(self) -> dict[str, float]:
        """The named parameters, for one step and in the data's own units."""
        scales, channels = np.array(self.frame.scale), self.frame.channels
        return {
            f"{channel} {name}": float(value)
            for name, power in ({"mean": 1} | self.units).items()
            for channel, value in zip(channels, self.weights[name] * scales**power, strict=True)
        }

    def normals(self, block: Block) -> np.ndarray:
        """(step, path, channel) standard normals, correlated by the parameter `root`."""
        shape = len(block.durations), len(block.starts), len(self.frame.channels)
        return block.random.standard_normal(shape) @ self.weights["root"].T
