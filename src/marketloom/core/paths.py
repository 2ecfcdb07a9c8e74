"""The one data type: trading days, sliding windows and book profiles are all `Paths`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.notebook import shown_rows, table_html

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Paths:
    """Paths of equal length, in the data's own units.

    Attributes:
        values: (path, time, channel).
        times: (time,), or (path, time) where paths have their own. Seconds after each path's
            date where there are dates, otherwise steps.
        channels: a name for each channel.
        dates: (path,) datetime64, the instant that each path's times count from. For a trading
            day it is midnight, exchange time.
        labels: (path,) strings: the symbol of a trading day, or the regime of a window.
    """

    values: np.ndarray
    times: np.ndarray
    channels: tuple[str, ...]
    dates: np.ndarray | None = None
    labels: np.ndarray | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.asarray(self.values, dtype=np.float64))
        object.__setattr__(self, "times", np.asarray(self.times, dtype=np.float64))
        object.__setattr__(self, "channels", tuple(self.channels))
        shape = self.values.shape
        if len(shape) != 3 or shape[2] != len(self.channels):
            raise DataError(
                f"values must have shape (paths, times, {len(self.channels)} channels), not {shape}"
            )
        if self.times.shape not in (shape[1:2], shape[:2]):
            raise DataError(f"times of shape {self.times.shape} do not fit values of {shape}")
        for name, column in (("dates", self.dates), ("labels", self.labels)):
            if column is not None and len(column) != shape[0]:
                raise DataError(f"{len(column)} {name} do not fit {shape[0]} paths")

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"Paths({len(self)} paths of {self.values.shape[1]} points: {list(self.channels)})"

    def _repr_html_(self) -> str:
        points = self.values.shape[1]
        rows = shown_rows(len(self) * points)
        paths, inverse = np.unique(rows // points, return_inverse=True)
        columns = self[paths].columns()
        shown = {name: column[inverse * points + rows % points] for name, column in columns.items()}
        return table_html(repr(self), shown | {"path": rows // points}, rows)

    def __getitem__(self, rows: slice | np.ndarray | list[int]) -> Paths:
        """The paths picked by a slice, a mask or indices."""
        return Paths(
            self.values[rows],
            self.times[rows] if self.times.ndim == 2 else self.times,
            self.channels,
            None if self.dates is None else self.dates[rows],
            None if self.labels is None else self.labels[rows],
        )

    def channel(self, name: str) -> np.ndarray:
        """One channel's values, as (path, time)."""
        return self.values[:, :, self._position(name)]

    def select(self, channels: Sequence[str]) -> Paths:
        """The same paths with only these channels."""
        positions = [self._position(name) for name in channels]
        return replace(self, values=self.values[:, :, positions], channels=tuple(channels))

    def points(self, columns: slice | np.ndarray) -> Paths:
        """The same paths with only these points."""
        return replace(self, values=self.values[:, columns], times=self.times[..., columns])

    def stamps(self) -> np.ndarray:
        """The instant of every point, as (path, time) datetime64."""
        if self.dates is None:
            raise DataError("these paths have steps, not dates")
        return self.dates[:, None] + np.rint(self.times * 1e6).astype("timedelta64[us]")

    def columns(self, start: int = 0) -> dict[str, np.ndarray]:
        """A long table: `path` (from `start`), `step`, any `time`, then the channels."""
        path, step = np.indices(self.values.shape[:2]).reshape(2, -1)
        table = {"path": path + start, "step": step}
        if self.dates is not None:
            table["time"] = self.stamps().ravel()
        elif (np.diff(self.times) != 1).any():
            table["time"] = np.broadcast_to(self.times, self.values.shape[:2]).ravel()
        return table | {name: self.channel(name).ravel() for name in self.channels}

    def to_frame(self, start: int = 0) -> pd.DataFrame:
        """`columns` as a pandas frame."""
        import pandas as pd

        return pd.DataFrame(self.columns(start))

    @staticmethod
    def concatenate(parts: Sequence[Paths]) -> Paths:
        """All the paths of `parts`, which share their channels and length."""
        first = parts[0]
        times = first.times
        if times.ndim == 2 or not all(np.array_equal(part.times, times) for part in parts):
            times = np.concatenate([np.broadcast_to(p.times, p.values.shape[:2]) for p in parts])
        dates = [part.dates for part in parts if part.dates is not None]
        labels = [part.labels for part in parts if part.labels is not None]
        return Paths(
            np.concatenate([part.values for part in parts]),
            times,
            first.channels,
            np.concatenate(dates) if len(dates) == len(parts) else None,
            np.concatenate(labels) if len(labels) == len(parts) else None,
        )

    def _position(self, name: str) -> int:
        if name not in self.channels:
            raise DataError(f"no channel {name!r}; the channels are {', '.join(self.channels)}")
        return self.channels.index(name)
