"""The fitted Neural SPDE. Sampling on the CPU needs NumPy alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from marketloom.core.checks import check_sample, check_whole
from marketloom.core.errors import DataError, SettingError
from marketloom.core.folder import Saved
from marketloom.core.grid import Grid
from marketloom.core.paths import Paths
from marketloom.neural.device import SOLVING, computed_on
from marketloom.neural.spde import between
from marketloom.neural.spde.network import normals, solve
from marketloom.neural.spde.scales import Ranks, Scale, Standard
from marketloom.scenarios.blocks import shares
from marketloom.scenarios.calendar import Calendar, instants, seconds

MAX_PATH_VALUES = 1_000_000
_BLOCK = 32
_ANCHOR_BLOCKS, _ANCHOR_VALUES = 40, 250_000


@dataclass(frozen=True, eq=False, repr=False)
class NeuralSPDE:
    """Order books, or another field, over `length` times that are `step` of the data's apart.

    Attributes:
        grid: the positions that the model was trained on.
        output: the positions that it is sampled on.
        origin: the first time, in seconds since 1970; None if the data had no dates.
        first: the field that paths start from; None to sample one for each path.
    """

    grid: Grid
    scale: Scale
    weights: dict[str, np.ndarray]
    calendar: Calendar
    origin: float | None
    length: int
    output: Grid
    step: float = 1.0
    first: np.ndarray | None = None
    device: str = "cpu"

    def __repr__(self) -> str:
        first, *_, last = self.output.channels
        parts = [f"{self.length:,} points of {len(self.output)} positions, {first} to {last}"]
        if self.origin is not None:
            parts.append(self.calendar.in_words(self.origin, self.step))
        return f"NeuralSPDE({'; '.join(parts)})"

    def sample(self, n: int, *, seed: int, start: int = 0) -> Paths:
        """Paths `start` to `start + n - 1`. Path i depends only on `(seed, i)`."""
        check_sample(n, seed, start, self.length * len(self.output))
        values = np.empty((n, self.length, len(self.output)))
        for random, kept, rows in shares(n, seed, start, _BLOCK):
            values[rows] = self._block(random)[kept]
        if self.origin is None:
            return Paths(values, self._clock * self.calendar.step, self.output.channels)
        times = self.calendar.after(self.origin, self._clock) - self.origin
        dates = np.full(n, instants(np.array(self.origin)))
        return Paths(values, times.round(6), self.output.channels, dates)

    def changed(self, changes: Mapping[str, Any]) -> NeuralSPDE:
        """A copy with another `length`, `step` or number of `positions`.

        A new `step` alone keeps the span of the paths.
        """
        for name in changes.keys() - {"length", "step", "positions"}:
            raise SettingError(f"unknown setting {name}; this model has length, step and positions")
        step, output = changes.get("step", self.step), self.output
        if isinstance(step, bool) or not isinstance(step, Real) or not 1e-3 <= float(step) <= 1e3:
            raise SettingError(f"step must be from 0.001 to 1,000 of the data's, not {step!r}")
        length = changes.get("length", max(int(self._clock[-1] / step + 1e-9), 1) + 1)
        length = check_whole("length", length, 2, MAX_PATH_VALUES)
        if "positions" in changes:
            output = self.grid.even(check_whole("positions", changes["positions"], 2, 1024))
        size = int(length * max(float(step), 1) * max(len(output), len(self.grid)))
        if size > MAX_PATH_VALUES:
            raise SettingError(
                f"each path would take {size:,} values, past the limit of {MAX_PATH_VALUES:,}; "
                "ask for a shorter length"
            )
        return replace(self, length=length, step=float(step), output=output)

    def given(self, history: Paths) -> NeuralSPDE:
        """A copy whose paths start at the last field of `history`, which is one path."""
        if len(history) != 1:
            raise DataError(f"--given takes one path to continue, not {len(history):,}")
        last = history.points(slice(-1, None)).select(self.grid.channels)
        first = last.values[0, 0]
        if not np.isfinite(first).all() or (self.grid.book and first.min() < 0):
            raise DataError("the last field of --given has a missing value or a negative size")
        dated = self.origin is not None and last.dates is not None
        origin = float(seconds(last.stamps()[0, 0])) if dated else self.origin
        return replace(self, first=first, origin=origin)

    def anchored(self, seed: int) -> NeuralSPDE:
        """A copy that reads its state against the mean and spread that the state settles to.

        Training moves them by a few percent, which would shift mass between round lots.
        """
        paths = _ANCHOR_VALUES // (self.length * len(self.grid))

        def moments(random: np.random.Generator) -> list[np.ndarray]:
            late = self._scores(paths, random)[self.length // 2 :]
            return [(late**power).mean((0, 1), float) for power in (1, 2)]

        streams = np.random.default_rng(seed).spawn(_ANCHOR_BLOCKS)
        mean, square = np.mean([moments(random) for random in streams], axis=0)
        anchor = np.array([mean, np.sqrt(square - mean**2)], np.float32)
        return replace(self, weights=self.weights | {"anchor": anchor})

    def on(self, device: str) -> NeuralSPDE:
        """A copy that samples on the device that Torch knows by this name."""
        return replace(self, device=device)

    def saved(self) -> Saved:
        """The model as `write_model` takes it."""
        settings = {
            "channels": self.grid.channels,
            "calendar": asdict(self.calendar),
            "origin": self.origin,
            "length": self.length,
        }
        scale = {f"scale.{name}": array for name, array in asdict(self.scale).items()}
        return Saved("spde", settings, self.weights | scale)

    @classmethod
    def restore(cls, saved: Saved) -> NeuralSPDE:
        """The inverse of `saved`."""
        weights, settings = dict(saved.arrays), saved.settings
        kind = Ranks if "scale.quantiles" in weights else Standard
        scale = kind(*(weights.pop(f"scale.{name}") for name in kind.__dataclass_fields__))
        grid, calendar = Grid.of(settings["channels"]), Calendar(**settings["calendar"])
        if len(grid) != len(weights["first_mean"]):
            raise ValueError("its channels do not match its weights")
        length = check_whole("length", settings["length"], 2, MAX_PATH_VALUES // len(grid))
        return cls(grid, scale, weights, calendar, settings["origin"], length, grid)

    @cached_property
    def _clock(self) -> np.ndarray:
        return (np.arange(self.length) * self.step).round(9)

    def _scores(self, paths: int, random: np.random.Generator) -> np.ndarray:
        """(time, path, position) scores, on the data's own grid."""
        for_first, for_noise, for_events = random.spawn(3)
        weights, shape = self.weights, (paths, len(self.grid))
        if self.first is None:
            first = weights["first_mean"] + for_first.standard_normal(shape) @ weights["first_root"]
        else:
            first = self.scale.scores(np.broadcast_to(self.first, shape), for_first)
        centre, spread = weights["anchor"]
        first = (centre + spread * first).T.astype(np.float32)
        events = islice(self._events(paths, for_events), int(np.ceil(self._clock[-1])))
        return (self._solve(first, events, for_noise).swapaxes(1, 2) - centre) / spread

    def _block(self, random: np.random.Generator) -> np.ndarray:
        """(path, time, position) values. Gaps are filled from a stream apart, so grids agree."""
        scores = self._scores(_BLOCK, random)
        if isinstance(self.scale, Standard):
            scores = between.bridged(scores, self._clock, self.weights["move_root"], random)
        else:
            scores = between.jumped(scores, self._clock, random)
        places = self.grid.places(self.output).round(9)
        values = self.scale.values(between.across(scores, places), places)
        # Until it moves, a value is exactly the given one, or the one that all runs start at.
        known = places.astype(int)
        first = (self.weights["first_fixed"] if self.first is None else self.first)[known]
        held = (scores == scores[0])[..., known] & (places == known) & ~np.isnan(first)
        values = np.where(held, first, values)
        return (_without_holes(values) if self.grid.book else values).swapaxes(0, 1)

    def _solve(
        self, first: np.ndarray, events: Iterator[np.ndarray], random: np.random.Generator
    ) -> np.ndarray:
        if self.device == "cpu":
            later = solve(np, self.weights, first, normals(random, *first.shape), events)
            with SOLVING:
                return np.stack([first, *later])
        from marketloom.neural.spde.tensors import solve_tensors

        weights = {name: array for name, array in self.weights.items() if name != "events"}
        solver = partial(solve_tensors, random=random)
        return computed_on(self.device, solver, weights, first, np.stack(list(events)))

    def _events(self, paths: int, random: np.random.Generator) -> Iterator[np.ndarray]:
        """For each step, the (position, path) events of real windows, drawn at random."""
        known = self.weights["events"]
        while True:
            yield from known[random.integers(len(known), size=paths)].transpose(1, 2, 0)


def _without_holes(sizes: np.ndarray) -> np.ndarray:
    """Levels are counted from the touch, so empty ones can only be a side's deepest."""
    if sizes.all():
        return sizes
    bids, asks = np.split(sizes, 2, axis=-1)
    bids = np.take_along_axis(bids, np.argsort(bids > 0, kind="stable"), axis=-1)
    asks = np.take_along_axis(asks, np.argsort(asks == 0, kind="stable"), axis=-1)
    return np.concatenate([bids, asks], axis=-1)
