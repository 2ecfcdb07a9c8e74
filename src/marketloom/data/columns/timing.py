"""How to tell the time of a table's rows."""

from typing import NamedTuple

import numpy as np

from marketloom.data.series import SECOND, Clock


class Timing(NamedTuple):
    """SQL for each row's time, in microseconds since 1970.

    Attributes:
        columns: the columns that it comes from.
        stamp: the time on `clock`.
        written: the time as it reads, where it ends in an offset from UTC.
        zone: the zone that the column's type carries.
    """

    columns: tuple[int, ...]
    clock: Clock
    stamp: str
    written: str | None = None
    zone: str | None = None

    def dates_and_times(self, stamps: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
        """(path, point) stamps as `Paths` holds them."""
        if self.clock == "steps":
            return None, stamps / SECOND
        return stamps[:, 0].copy().view("M8[us]"), (stamps - stamps[:, :1]) / SECOND
