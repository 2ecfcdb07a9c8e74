"""LOBSTER's pairs of files: a message for each event, and the book after it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.hours import Hours
from marketloom.data.books import Book
from marketloom.data.fetch import fetch
from marketloom.data.reading import Reading
from marketloom.data.series import SECOND, carried_forward
from marketloom.data.sources import Source
from marketloom.data.tables import opened

_ROLE = re.compile(r"(?<![a-z])(message|orderbook)(?![a-z])", re.I)
_NAME = re.compile(r"(?P<symbol>.*?)_?(?P<date>\d{4}-\d\d-\d\d)(_(?P<open>\d+)_(?P<close>\d+)_)?")
_PER_UNIT = 10_000
_DUMMY = 9_999_999_999
_FIELDS = ("time", "type", "order_id", "size", "price", "direction")


class Pair(NamedTuple):
    """The two files of one day."""

    message: Source
    orderbook: Source

    @property
    def label(self) -> str:
        return self.orderbook.label


def paired(sources: list[Source]) -> list[Source | Pair]:
    """The sources, with LOBSTER's files in pairs. A lone file finds its partner beside it."""
    result: list[Source | Pair] = []
    days: dict[Path, dict[str, Source]] = {}
    for source in sources:
        path = Path(source.label)
        if isinstance(source.content, Path) and (found := _ROLE.search(path.name)):
            days.setdefault(path.with_name(_ROLE.sub("*", path.name)), {})[found[0].lower()] = (
                source
            )
        else:
            result.append(source)
    for pattern, files in days.items():
        known = next(iter(files.values()))
        for role in {"message", "orderbook"} - files.keys():
            partner = pattern.with_name(pattern.name.replace("*", role))
            if partner.is_file():
                files[role] = Source(str(partner), partner)
            elif re.search(r"_\d+_\d+_\*_\d", pattern.name):
                raise DataError(f"{known.label} needs its {role} file, {partner.name}, beside it")
        result.append(Pair(**files) if len(files) == 2 else known)
    return result


def lobster_book(pair: Pair, reading: Reading) -> Book:
    """One day's book and messages."""
    import pandas as pd

    messages, cells = _numbers(pair.message, reading, 6), _numbers(pair.orderbook, reading, None)
    if len(messages) != len(cells):
        short = pair.message if len(messages) < len(cells) else pair.orderbook
        raise DataError(
            f"{short.label} ends at row {min(len(messages), len(cells)):,} but its partner has "
            f"{max(len(messages), len(cells)):,} rows; it is cut short, or from another day"
        )
    time, kind, _, size, price, direction = messages.T
    for row in np.flatnonzero((np.diff(time, prepend=0) < 0) | (time > 2 * 86_400))[:1]:
        raise DataError(f"{pair.message.label}: row {row + 1:,} is out of time order")
    cells = cells.reshape(len(cells), -1, 4)
    prices, sizes = cells[:, :, ::2], cells[:, :, 1::2]
    prices[(np.abs(prices) >= _DUMMY) | (sizes <= 0)] = np.nan
    _check_matching(pair, prices, kind, price, direction)
    prices /= _PER_UNIT
    name = _NAME.match(pair.message.stem)
    notes, hours = [], None
    date = pd.to_datetime(name["date"] if name else "", format="%Y-%m-%d", errors="coerce")
    if pd.isna(date):
        date = pd.Timestamp("2000-01-03")
        notes.append("the file's name has no date, so 2000-01-03 stands in")
    if name and name["open"] and int(name["open"]) < int(name["close"]) <= 86_400_000:
        hours = Hours(int(name["open"]) / 1000, int(name["close"]) / 1000)
    traded = np.isin(kind, (4, 5))
    halted = carried_forward(np.where(kind == 7, price < 1, np.nan)) == 1
    table = {field: messages[:, n].astype(np.int64) for n, field in enumerate(_FIELDS)}
    table |= {"time": time, "price": np.where(kind == 7, price, price / _PER_UNIT)}
    return Book(
        name=(name and name["symbol"]) or pair.message.stem.partition("_")[0],
        source=pair.orderbook.label,
        stamps=date.to_datetime64().astype("M8[us]").astype(np.int64)
        + (time * SECOND + 1e-4).astype(np.int64),
        clock="naive",
        bid_prices=prices[:, :, 1],
        bid_sizes=sizes[:, :, 1],
        ask_prices=prices[:, :, 0],
        ask_sizes=sizes[:, :, 0],
        trade_prices=np.where(traded, price / _PER_UNIT, np.nan),
        trade_sizes=np.where(traded, size, 0),
        halted=halted,
        messages=pd.DataFrame(table),
        hours=hours,
        notes=tuple(notes),
    )


def _numbers(source: Source, reading: Reading, width: int | None) -> np.ndarray:
    with opened(source, reading) as table:
        filled = sum(map(any, table.sample))
        if filled < (width or 4) or (width is None and filled % 4):
            wanted = "6 columns" if width else "4 columns for each level"
            raise table.error(f"has {filled} columns, where LOBSTER has {wanted}")
        (rows,) = fetch(table, reading, None, range(width or filled))
        values = np.stack(list(rows.numbers.values())).T
        blank = ~(np.abs(values) < 2.0**63)
        for row in np.flatnonzero(blank.any(axis=1) & ~blank.all(axis=1))[:1]:
            raise table.error(f"row {table.preamble + row + 1:,} is incomplete; is it cut short?")
    return np.ascontiguousarray(values[~blank[:, 0]] if blank[:, 0].any() else values)


def _check_matching(
    pair: Pair, prices: np.ndarray, kind: np.ndarray, price: np.ndarray, direction: np.ndarray
) -> None:
    """A new order that lies within the book's levels must show in the book of its own row."""
    rows = np.flatnonzero(kind == 1)
    side = prices[rows, :, (direction[rows] > 0).astype(int)]
    beyond = (side[:, -1] - price[rows]) * direction[rows] > 0
    absent = ~(side == price[rows, None]).any(axis=1) & ~beyond
    if absent.sum() > max(2, len(rows) / 20):
        raise DataError(
            f"{pair.message.label} does not match {Path(pair.orderbook.label).name}: the order "
            f"in row {rows[absent][0] + 1:,} is not in that row's book; use the files of one day"
        )
