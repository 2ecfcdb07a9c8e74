"""A scenario model: where its paths start, on what grid, and how they are drawn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from marketloom.core.checks import check_sample
from marketloom.core.errors import ModelError
from marketloom.core.folder import Saved
from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map
from marketloom.core.words import listed
from marketloom.scenarios.blocks import Share, shares
from marketloom.scenarios.calendar import instants
from marketloom.scenarios.frame import Frame
from marketloom.scenarios.outlook import Outlook

_BLOCK = 256


class Block(NamedTuple):
    """Paths to draw together.

    Attributes:
        starts: (path,) rows of the outlook's `pasts`.
        codes: (path,) positions in the frame's labels.
        durations: (step,) none longer than one step of the data.
        stamps: (step + 1,) seconds since 1970, or steps.
    """

    random: np.random.Generator
    starts: np.ndarray
    codes: np.ndarray
    durations: np.ndarray
    stamps: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class ScenarioModel(ABC):
    """A fitted model of paths. A subclass names its `kind` and says how its paths `travel`."""

    frame: Frame
    outlook: Outlook
    weights: dict[str, np.ndarray]
    settings: dict[str, Any]

    kind: ClassVar[str]
    continuous: ClassVar[bool] = True

    def __repr__(self) -> str:
        frame, outlook = self.frame, self.outlook
        parts = [f"{len(outlook.grid):,} points of {listed(frame.channels)}"]
        if frame.dated:
            parts.append(frame.calendar.in_words(outlook.origin, outlook.grid[1]))
        if frame.history:
            parts.append(f"history of {frame.history:,}")
        if frame.labels:
            parts.append(f"labelled {listed([frame.labels[c] for c in np.unique(outlook.codes)])}")
        return f"{type(self).__name__}({'; '.join(parts)})"

    @abstractmethod
    def travel(self, block: Block) -> np.ndarray:
        """The (path, step, channel) sum of the moves up to the end of each step."""

    @property
    def history(self) -> int:
        """How many past points the paths are conditioned on."""
        return self.frame.history

    def sample(self, n: int, *, seed: int, start: int = 0) -> Paths:
        """Paths `start` to `start + n - 1`. Path i depends only on `(seed, i)`."""
        frame, outlook = self.frame, self.outlook
        check_sample(n, seed, start, len(outlook.grid) * len(frame.channels))
        clock, wanted = outlook.solver_grid()
        stamps = frame.calendar.after(outlook.origin, clock) if frame.dated else clock
        values, codes = np.empty((n, len(wanted), len(frame.channels))), np.empty(n, int)

        def draw(share: Share) -> None:
            random, kept, rows = share
            block = Block(random, *outlook.draw(random, _BLOCK), np.diff(clock), stamps)
            first = outlook.pasts[block.starts[kept], -1:]
            with np.errstate(over="ignore", invalid="ignore"):
                values[rows, 1:] = frame.values(first, self.travel(block)[kept, wanted[1:] - 1])
            values[rows, :1], codes[rows] = first, block.codes[kept]

        parallel_map(draw, shares(n, seed, start, _BLOCK))
        if not np.isfinite(values).all():
            raise ModelError("the paths overflow; ask for a shorter length")
        times = stamps[wanted] - stamps[0]
        return Paths(
            values,
            times if frame.dated else times * frame.calendar.step,
            frame.channels,
            np.full(n, instants(stamps[0])) if frame.dated else None,
            np.array(frame.labels)[codes] if frame.labels else None,
        )

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with another `length`, `step`, `grid` or `label`."""
        return replace(self, outlook=self.outlook.changed(changes, self.frame, self.continuous))

    def given(self, history: Paths) -> Self:
        """A copy whose paths start at the last point of `history`, which is one path."""
        return replace(self, outlook=self.outlook.given(history, self.frame))

    def saved(self) -> Saved:
        """The model as `write_model` takes it."""
        outlook = {f"outlook.{name}": np.asarray(a) for name, a in asdict(self.outlook).items()}
        settings = {"frame": self.frame.table(), **self.settings}
        return Saved(self.kind, settings, self.weights | outlook)

    @classmethod
    def restore(cls, saved: Saved) -> Self:
        """The inverse of `saved`."""
        weights, settings = dict(saved.arrays), dict(saved.settings)
        stored: list[Any] = [weights.pop(f"outlook.{field.name}") for field in fields(Outlook)]
        outlook = Outlook(*(array if array.ndim else array.item() for array in stored))
        return cls(Frame.parse(settings.pop("frame")), outlook, weights, settings)
