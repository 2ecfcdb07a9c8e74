"""Trading hours, as seconds after midnight in exchange time."""

from __future__ import annotations

import datetime
from dataclasses import dataclass

import numpy as np

from marketloom.core.errors import SettingError

DAY = 86_400


def parse_clock(text: str) -> float:
    """Seconds after midnight of `HH:MM` or `HH:MM:SS`; `24:00` is the day's end."""
    if text in ("24:00", "24:00:00"):
        return DAY
    try:
        clock = datetime.datetime.strptime(text, "%H:%M:%S" if text.count(":") == 2 else "%H:%M")
    except ValueError:
        raise SettingError(f"{text!r} is not a time of day; write it as HH:MM") from None
    return clock.hour * 3600 + clock.minute * 60 + clock.second


def format_clock(seconds: float) -> str:
    """The inverse of `parse_clock`, for whole seconds."""
    whole = round(seconds) if seconds == DAY else round(seconds) % DAY
    text = f"{whole // 3600:02}:{whole // 60 % 60:02}"
    return f"{text}:{whole % 60:02}" if whole % 60 else text


@dataclass(frozen=True)
class Hours:
    """One session. `open` is negative where trading starts on the evening before."""

    open: float
    close: float
    breaks: tuple[tuple[float, float], ...] = ()

    @property
    def seconds(self) -> float:
        """Trading time in the session, breaks left out."""
        return self.close - self.open - sum(end - start for start, end in self.breaks)

    def clock(self, elapsed: np.ndarray | float) -> np.ndarray:
        """The time of day after this much trading time. A break's start ends the bar before it."""
        clock = self.open + np.asarray(elapsed, dtype=np.float64)
        for start, end in self.breaks:
            clock = np.where(clock > start, clock + end - start, clock)
        return clock

    def elapsed(self, clock: np.ndarray | float) -> np.ndarray:
        """Trading time between the open and a time of day."""
        clock = np.asarray(clock, dtype=np.float64)
        paused = sum(np.clip(clock, start, end) - start for start, end in self.breaks)
        return clock - self.open - paused

    def bar_ends(self, bar_seconds: float) -> np.ndarray:
        """The time of day at the end of each whole bar."""
        return self.clock(bar_seconds * np.arange(1, int(self.seconds // bar_seconds) + 1))
