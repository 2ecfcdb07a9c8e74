"""An order book with several levels, as every reader returns it."""

from dataclasses import dataclass, replace

import numpy as np
lazy import pandas as pd

from marketloom.core.hours import Hours
from marketloom.core.notebook import shown_rows, table_html
from marketloom.data.series import Clock, Series

type Messages = pd.DataFrame  # as a field's own type, it would import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Book:
    """The book after each event, in time order.

    Attributes:
        stamps: int64 microseconds since 1970, on `clock`.
        bid_prices, bid_sizes, ask_prices, ask_sizes: (event, level), best first, in currency and
            shares. An empty level has price NaN and size 0.
        trade_prices, trade_sizes: (event,) NaN and 0 but for trades; None if the file has none.
        halted: (event,) whether trading was halted.
        messages: LOBSTER's messages, a row for each event: `time` (seconds after midnight),
            `type`, `order_id`, `size`, `price` (currency) and `direction`.
    """

    name: str
    source: str
    stamps: np.ndarray
    clock: Clock
    bid_prices: np.ndarray
    bid_sizes: np.ndarray
    ask_prices: np.ndarray
    ask_sizes: np.ndarray
    trade_prices: np.ndarray | None = None
    trade_sizes: np.ndarray | None = None
    halted: np.ndarray | None = None
    messages: Messages | None = None
    hours: Hours | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.stamps)

    def __repr__(self) -> str:
        return f"Book({self.name!r}, {len(self):,} events, {self.bid_prices.shape[1]} levels)"

    def _repr_html_(self) -> str:
        rows = shown_rows(len(self))
        touch = {
            "time": self.stamps[rows].view("M8[us]"),
            "bid size": self.bid_sizes[rows, 0],
            "bid": self.bid_prices[rows, 0],
            "ask": self.ask_prices[rows, 0],
            "ask size": self.ask_sizes[rows, 0],
        }
        title = f"{self.name}: the best of {self.bid_prices.shape[1]} levels, {len(self):,} events"
        return table_html(title, touch, rows, (*self.notes, *self.fault_notes()))

    def faults(self) -> dict[str, np.ndarray]:
        """The events whose book is not a tradable one, by reason."""
        bid, ask = self.bid_prices[:, 0], self.ask_prices[:, 0]
        faults = {"one-sided": np.isnan(bid + ask), "crossed or locked": bid >= ask}
        return faults if self.halted is None else faults | {"halted": self.halted}

    @property
    def sound(self) -> np.ndarray:
        """(event,) whether the book has both sides, is uncrossed, and is not halted."""
        return ~np.logical_or.reduce(list(self.faults().values()))

    def fault_notes(self) -> list[str]:
        """The rule for unsound books, and where it first applies."""
        return [
            f"{rows.sum():,} books are {reason}, first at event {rows.argmax() + 1:,} of "
            f"{self.source}; the last sound book stands in for them"
            for reason, rows in self.faults().items()
            if rows.any()
        ]

    def series(self) -> Series:
        """The top of the book, and the trades."""
        sound = self.sound
        rows = np.maximum.accumulate(np.where(sound, np.arange(len(self)), sound.argmax()))
        bid, ask = self.bid_prices[rows, 0], self.ask_prices[rows, 0]
        depth = (self.bid_sizes[rows, 0] + self.ask_sizes[rows, 0]) / 2
        columns = {
            "mid": ((bid + ask) / 2).round(12),
            "spread": (ask - bid).round(12),
            "depth": depth,
        }
        if self.trade_prices is not None and self.trade_sizes is not None:
            trades = (self.trade_sizes > 0).astype(float)
            columns |= {"close": self.trade_prices, "volume": self.trade_sizes, "trades": trades}
        notes = (*self.notes, f"price is the mid of a {self.bid_prices.shape[1]}-level book")
        series = Series(self.name, "book", self.stamps, self.clock, columns, "mid", (self.source,))
        series = replace(series, hours=self.hours).noted(*notes, *self.fault_notes())
        return series if sound.any() else series.take(slice(0))
