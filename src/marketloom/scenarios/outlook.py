"""Where a model's paths start and at which times they are reported."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from marketloom.core.checks import check_whole
from marketloom.core.errors import DataError, SettingError
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline, without_closures
from marketloom.core.words import listed
from marketloom.scenarios.calendar import seconds
from marketloom.scenarios.examples import Examples
from marketloom.scenarios.frame import Frame, mostly_even

MAX_STEPS = 100_000
_MOST_STARTS, _MOST_PATH_VALUES = 1024, 500_000
_FEWEST_GAPS, _LIKE_SPACING = 5, (0.6, 1.6)
_SETTINGS = ("length", "step", "grid", "label")


@dataclass(frozen=True, eq=False)
class Outlook:
    """Each path continues one of several pasts, picked at random.

    Attributes:
        pasts: (start, point, channel) values, of which the last is the path's first.
        codes: labels to pick from: one for each start, or any number if there is one start.
        origin: the time of the first point, in seconds since 1970.
        grid: the times of all points, in the data's steps from the first.
        observed, labelled: whether the user gave the past, and the label.
    """

    pasts: np.ndarray
    codes: np.ndarray
    origin: float
    grid: np.ndarray
    observed: bool = False
    labelled: bool = False

    @classmethod
    def of(cls, training: Examples, validation: Examples) -> Outlook:
        """A series goes on from its end. Ready-made paths start as the training ones do."""
        frame, latest = training.frame, validation.data
        rows = training.spread(_MOST_STARTS)
        batch = training.batch(rows)
        durations = batch.durations[0] if len(batch.durations) == 1 else np.ones(frame.length - 1)
        grid = np.r_[0, durations.cumsum()]
        if len(latest) == len(training.data) == 1:
            codes = validation.codes[0, -1:] if frame.history else batch.codes
            origin = _last_second(latest) if frame.dated else 0.0
            return cls(latest.values[:, -frame.past :], codes, origin, grid)
        origin = validation.batch(np.array([len(validation) - 1])).stamps[0, 0]
        return cls(training.windows(rows).values[:, : frame.past], batch.codes, origin, grid)

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The row of `pasts` and the label's code for each of `count` paths."""
        picks = random.random(count)
        starts, labels = ((picks * len(each)).astype(int) for each in (self.pasts, self.codes))
        return starts, self.codes[labels]

    def solver_grid(self) -> tuple[np.ndarray, np.ndarray]:
        """The grid with its long steps divided, and the positions of its own points in that."""
        pieces = np.maximum(np.ceil(np.diff(self.grid) - 1e-9), 1).astype(int)
        wanted = np.r_[0, pieces.cumsum()]
        return np.interp(np.arange(wanted[-1] + 1), wanted, self.grid), wanted

    def changed(self, changes: Mapping[str, Any], frame: Frame, continuous: bool) -> Outlook:
        """A copy with the named settings changed."""
        for name in changes.keys() - _SETTINGS:
            raise SettingError(f"unknown setting {name}; this model has {', '.join(_SETTINGS)}")
        outlook = self
        if "label" in changes:
            outlook = replace(self._labelled(str(changes["label"]), frame), labelled=True)
        if changes.keys() <= {"label"}:
            return outlook
        grid = self._grid(changes)
        if not continuous and (grid % 1).any():
            raise SettingError("this model moves in whole steps of the data; so must step or grid")
        if (grid[-1] + len(grid)) * len(frame.channels) > _MOST_PATH_VALUES:
            raise SettingError("the paths would be too long for so many channels; shorten them")
        return replace(outlook, grid=grid)

    def given(self, history: Paths, frame: Frame) -> Outlook:
        """A copy that starts from the end of `history`."""
        if not isinstance(history, Paths):
            raise DataError("give a file or a frame to marketloom.simulate(model, n, given=...)")
        if len(history) != 1:
            raise DataError(f"the history must be one series, not {len(history):,} paths")
        labels = history.point_labels if isinstance(history, Timeline) else history.labels
        history = without_closures(history)[0]
        if len(history.channels) == len(frame.channels) == 1:
            history = replace(history, channels=frame.channels)
        if missing := [name for name in frame.channels if name not in history.channels]:
            raise DataError(
                f"the history has {listed(history.channels)}, but the model also needs "
                f"{listed(missing)}; name its columns or files as in the fit"
            )
        values = history.select(frame.channels).values
        if values.shape[1] < frame.past:
            raise DataError(
                f"this model needs a history of {frame.past} points, not {values.shape[1]}"
            )
        if not np.isfinite(values).all() or (values[..., list(frame.logged)] <= 0).any():
            raise DataError("the history has missing values, or prices that are not positive")
        origin = self.origin
        if frame.dated and history.dates is not None:
            _check_spacing(history, frame)
            origin = _last_second(history)
        outlook = replace(self, pasts=values, origin=origin, observed=True)
        if frame.labels and labels is not None and not self.labelled:
            return outlook._labelled(str(labels[-1]), frame)
        return outlook

    def _labelled(self, label: str, frame: Frame) -> Outlook:
        if label not in frame.labels:
            known = ", ".join(frame.labels) or "none, since it was fitted without --label"
            raise SettingError(f"unknown label {label!r}; this model's labels are {known}")
        code = frame.labels.index(label)
        own = self.pasts[self.codes == code] if len(self.codes) == len(self.pasts) else self.pasts
        return replace(self, pasts=own if len(own) else self.pasts, codes=np.array([code]))

    def _grid(self, changes: Mapping[str, Any]) -> np.ndarray:
        length = check_whole("length", changes.get("length", len(self.grid)), 2, MAX_STEPS)
        if "grid" in changes and changes.keys() & {"length", "step"}:
            raise SettingError("give either grid, or length and step")
        try:
            if "grid" in changes:
                grid = np.array(changes["grid"], float, ndmin=1)
                grid = grid if grid[0] == 0 else np.r_[0, grid]
            else:
                grid = np.arange(length) * float(changes.get("step", 1))
            valid = 1 < len(grid) <= MAX_STEPS and (np.diff(grid) > 0).all()
        except (TypeError, ValueError, IndexError):
            valid = False
        if not valid or not grid[-1] <= MAX_STEPS:
            raise SettingError(
                "step must be a positive number and grid an increasing list, such as [1, 5, 20], "
                f"in steps of the data and reaching at most {MAX_STEPS:,} of them"
            )
        return grid


def _last_second(series: Paths) -> float:
    return float(seconds(series.points(slice(-1, None)).stamps()[0, 0]))


def _check_spacing(history: Paths, frame: Frame) -> None:
    gaps = np.diff(history.times).ravel()
    if len(gaps) < _FEWEST_GAPS or frame.irregular or not mostly_even(gaps):
        return
    gap, step = np.median(gaps), frame.calendar.step
    if not _LIKE_SPACING[0] < gap / step < _LIKE_SPACING[1]:
        raise DataError(
            f"the history's points are {gap:,g} s apart, but the model's are {step:,g} s; "
            "give data with the spacing that it was fitted on"
        )
