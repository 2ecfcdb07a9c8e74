"""A field as `Paths`: each channel is one position, and its name says which.

A book's channels run up the price axis, `bid_10` ... `bid_1`, `ask_1` ... `ask_10`. Any other
field's are `NAME_POSITION`, such as `vol_0.95`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marketloom.core.errors import SettingError

_NAME = re.compile(r"(?:(.*)_)?([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)", re.S)


@dataclass(frozen=True, eq=False)
class Grid:
    """Rising `positions`, `spelt` by the channels' names. A book's are levels, bids negative."""

    channels: tuple[str, ...]
    positions: np.ndarray
    name: str = "value"
    book: bool = False
    spelt: bool = True

    @classmethod
    def of(cls, channels: Sequence[str]) -> Grid:
        """The grid that these names spell, or else one that numbers them in their order."""
        parts = [match.groups("value") for match in map(_NAME.fullmatch, channels) if match]
        names = [name for name, _ in parts]
        half = len(channels) // 2
        book = names == ["bid"] * half + ["ask"] * half
        positions = np.array([-float(x) if book and n == "bid" else float(x) for n, x in parts])
        spelt = len(parts) == len(channels) and (book or len(set(names)) == 1)
        if spelt and (np.diff(positions) > 0).all():
            return cls(tuple(channels), positions, "size" if book else names[0], book)
        return cls(tuple(channels), np.arange(1.0, len(channels) + 1), spelt=False)

    @classmethod
    def at(cls, positions: np.ndarray, name: str, book: bool = False) -> Grid:
        """The grid with these positions."""
        if book:
            channels = [f"{'bid' if x < 0 else 'ask'}_{abs(x):.4g}" for x in positions]
        else:
            channels = [f"{name}_{x + 0:.12g}" for x in positions]
        return cls(tuple(channels), positions, name, book)

    def __len__(self) -> int:
        return len(self.channels)

    def even(self, count: int) -> Grid:
        """`count` evenly spaced positions over the same span; of a book, half on each side."""
        first, last = self.positions[[0, -1]]
        if not self.book:
            # Rounded to a thousandth of the spacing, which keeps the names short.
            digits = 3 - int(np.floor(np.log10((last - first) / count)))
            return Grid.at(np.linspace(first, last, count).round(digits), self.name)
        if count % 2 or (last == 1 and count > 2):
            raise SettingError("a book's positions must be even in number, and 2 with one level")
        levels = np.linspace(1, last, count // 2)
        return Grid.at(np.concatenate([-levels[::-1], levels]), self.name, book=True)

    def places(self, other: Grid) -> np.ndarray:
        """Where the positions of `other` fall among these, as fractional indices."""
        return np.interp(other.positions, self.positions, np.arange(len(self)))
