"""Trading days as `Paths`: one path a day, one point a bar, stamped with the bar's end.

The price is the channel `close` (trades) or, without one, `mid` (quotes). `volume`, `trades`,
`spread` and `depth` (shares at the touch, mean of the two sides) are there when known. A window's
first point only gives the price that the first return starts from.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.hours import Hours, format_clock
from marketloom.core.notebook import shown_rows, table_html
from marketloom.core.paths import Paths
from marketloom.core.words import count_of, date_span

# Days from here on share no random draws with those that a user simulates or trades.
FIRST_UNSEEN_DAY = 2**20

SUMMED = ("volume", "trades")


@dataclass(frozen=True, repr=False)
class TradingDays:
    """Real days with what a market needs to know to imitate them.

    Attributes:
        session: every bar of `hours`, with no gaps, in order of date; labels are symbols.
        window: the times of the first and last price that are compared, clear of the auctions.
        notes: what was dropped, filled or chosen, in plain words.
        opens: (day, bar) the first trade of each bar of `session`, or NaN; None if none is known.
    """

    session: Paths
    window: tuple[float, float]
    symbol: str
    tick: float
    hours: Hours
    bar_seconds: float
    notes: tuple[str, ...] = ()
    opens: np.ndarray | None = None

    @property
    def paths(self) -> Paths:
        """The days, cut to the window."""
        return self.session.points(self.in_window)

    @property
    def in_window(self) -> np.ndarray:
        """A mask of the session's bars."""
        return (self.session.times >= self.window[0]) & (self.session.times <= self.window[1])

    @property
    def date_count(self) -> int:
        """Fewer than the days, where several symbols share a date."""
        return len(np.unique(np.asarray(self.session.dates)))

    def __len__(self) -> int:
        return len(self.session)

    def __repr__(self) -> str:
        days = count_of(len(self), "day") + date_span(self.session.dates)
        return f"TradingDays({self.symbol!r}, {days}: {list(self.session.channels)})"

    def _repr_html_(self) -> str:
        rows = shown_rows(len(self))
        days = self.session[rows]
        columns = {"date": np.asarray(days.dates), "last price": prices(days)[:, -1]}
        columns |= {name: days.channel(name).sum(1) for name in SUMMED if name in days.channels}
        return table_html(repr(self), columns, rows, self.notes)

    def __getitem__(self, rows: slice | np.ndarray | list[int]) -> TradingDays:
        opens = None if self.opens is None else self.opens[rows]
        return replace(self, session=self.session[rows], opens=opens)


def are_days(paths: Paths) -> bool:
    """Whether paths are trading days. Those have times of day; other paths count from zero."""
    return bool({"close", "mid"} & set(paths.channels)) and paths.times.flat[0] != 0


def dates_of(days: np.ndarray | int) -> np.ndarray:
    """The date of each simulated day: successive weekdays, plainly not in any history."""
    return np.busday_offset(np.datetime64("2030-01-01"), np.asarray(days))


def prices(days: Paths) -> np.ndarray:
    """(day, point) prices."""
    return days.channel(
        "mid" if "mid" in days.channels and "close" not in days.channels else "close"
    )


def returns(days: Paths) -> np.ndarray:
    """(day, point - 1) log returns."""
    return np.diff(np.log(prices(days)), axis=1)


def volumes(days: Paths) -> np.ndarray:
    """(day, point - 1) volumes, each over the same interval as its return."""
    return days.channel("volume")[:, 1:]


def built_like(days: Paths, real: Paths) -> Paths:
    """`days` with the channels and times of `real`; finer bars are merged."""
    wanted = [name for name in real.channels if name in days.channels]
    if not {"close", "mid"} & set(wanted):
        raise DataError(
            f"cannot compare {', '.join(days.channels)} with {', '.join(real.channels)}: "
            "they share no price"
        )
    columns = np.searchsorted(days.times, real.times).clip(max=len(days.times) - 1)
    missing = real.times[days.times[columns] != real.times]
    if len(missing):
        raise DataError(
            f"the simulated days have no bar ending at {format_clock(missing[0])}; "
            "their hours or bar length differ from the real data's"
        )
    result = days.select(wanted).points(columns)
    if (np.diff(columns) > 1).any():
        for name in set(wanted) & set(SUMMED):
            result.channel(name)[:, 1:] = np.diff(days.channel(name).cumsum(axis=1)[:, columns])
    return result
