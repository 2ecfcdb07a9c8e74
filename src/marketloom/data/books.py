"""Order books with several levels, and the tables that hold one snapshot a row."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from marketloom.core.hours import Hours
from marketloom.data.fetch import fetch
from marketloom.data.layout import column_named
from marketloom.data.names import plain, symbol_of
from marketloom.data.reading import Reading
from marketloom.data.series import NO_STAMP, Series
from marketloom.data.stamps import find_timing
from marketloom.data.tables import Table

if TYPE_CHECKING:
    import pandas as pd

_LEVEL = re.compile(r"(bid|ask)s?(\d*)(px|price|p|sz|size|amount|qty|quantity|volume|vol|v|)(\d*)")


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
    clock: Literal["utc", "naive", "steps"]
    bid_prices: np.ndarray
    bid_sizes: np.ndarray
    ask_prices: np.ndarray
    ask_sizes: np.ndarray
    trade_prices: np.ndarray | None = None
    trade_sizes: np.ndarray | None = None
    halted: np.ndarray | None = None
    messages: pd.DataFrame | None = None
    hours: Hours | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.stamps)

    def __repr__(self) -> str:
        return f"Book({self.name!r}, {len(self)} events, {self.bid_prices.shape[1]} levels)"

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


def level_columns(table: Table) -> np.ndarray | None:
    """(level, 4) positions of bid price, bid size, ask price and ask size, if a table has them."""
    levels: dict[int, dict[int, int]] = {}
    for column, name in enumerate(table.names):
        match = _LEVEL.fullmatch(re.sub(r"[\W_]", "", name.lower()))
        if match and bool(match[2]) != bool(match[4]):
            slot = 2 * (match[1] == "ask") + (match[3] not in ("px", "price", "p", ""))
            levels.setdefault(int(match[2] or match[4]), {})[slot] = column
    whole = [[slots[n] for n in range(4)] for _, slots in sorted(levels.items()) if len(slots) == 4]
    return np.array(whole) if whole else None


def snapshot_books(table: Table, reading: Reading) -> list[Book]:
    """The book of each symbol in a table of snapshots, such as Databento's or Tardis's."""
    levels = level_columns(table)
    given = [
        column_named(table, name) for r, name in reading.column.items() if r in ("time", "date")
    ]
    timing = find_timing(table, reading, given)
    if levels is None or timing is None:
        raise table.error("an order book needs a time column, and a price and size for each level")
    named = {plain(name): column for column, name in enumerate(table.names)}
    trade = (
        [named[n] for n in ("price", "size")] if {"action", "price", "size"} <= named.keys() else []
    )
    symbol = [named[name] for name in ("symbol", "ticker", "instrumentid") if name in named][:1]
    texts = symbol + ([named["action"]] if trade else [])
    (rows,) = fetch(table, reading, timing, [*levels.ravel(), *trade], texts)
    ends = np.isnan(rows.numbers[levels.max()][-2:])
    if table.ragged and ends[-1] and not ends[0]:
        table.notes.append("left out the last row, which is cut short")
        rows.stamps[-1] = NO_STAMP
    cells = np.stack([rows.numbers.pop(column) for column in levels.ravel()], axis=1)
    cells = cells.reshape(-1, len(levels), 4)
    prices, sizes = cells[:, :, ::2], cells[:, :, 1::2]
    empty = ~((sizes > 0) & (prices > 0) & (prices < 9e18))
    prices[empty], sizes[empty] = np.nan, 0
    # Databento's own integers are billionths.
    scale = 1e9 if "bidpx00" in named and (prices > 1e7).any() else 1
    prices /= scale
    trades: list[np.ndarray] = []
    if trade:
        codes, actions = rows.texts[named["action"]]
        traded = (actions == "T")[codes]
        trades = [
            np.where(traded, rows.numbers[trade[0]] / scale, np.nan),
            np.where(traded, np.nan_to_num(rows.numbers[trade[1]]), 0),
        ]
    one_symbol = np.zeros(len(cells), int), np.array([symbol_of(table.source)])
    codes, names = rows.texts[symbol[0]] if symbol else one_symbol
    books = []
    for code, name in enumerate(names):
        events = np.flatnonzero((codes == code) & (rows.stamps != NO_STAMP))
        events = events[np.argsort(rows.stamps[events], kind="stable")]
        arrays = [*np.moveaxis(cells[events], 2, 0), *(values[events] for values in trades)]
        if len(events):
            label, stamps = table.source.label, rows.stamps[events]
            book = Book(str(name) or symbol_of(table.source), label, stamps, timing.clock, *arrays)  # type: ignore[arg-type]
            books.append(replace(book, notes=tuple(table.notes)))
    return books
