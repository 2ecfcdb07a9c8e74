"""LOBSTER's pairs of files: a message for each event, and the book after it."""

import re
from pathlib import Path

import numpy as np
lazy import pandas as pd

from marketloom.core.errors import DataError
from marketloom.core.hours import DAY, Hours
from marketloom.data.arrays import carried_forward
from marketloom.data.book import Book
from marketloom.data.columns.rows import all_rows
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import SECOND
from marketloom.data.tables import Source, Table, opened

_ROLE = re.compile(r"(?<![a-z])(message|orderbook)(?![a-z])", re.I)
_NAME = re.compile(r"(?P<symbol>.*?)_?(?P<date>\d{4}-\d\d-\d\d)(_(?P<open>\d+)_(?P<close>\d+)_)?")
_PER_UNIT = 10_000
_DUMMY = 9_999_999_999
_FIELDS = ("time", "type", "order_id", "size", "price", "direction")
_NEW_ORDER, _EXECUTIONS, _HALT = 1, (4, 5), 7


def paired(sources: list[Source]) -> list[Source]:
    """Each day's messages, with its books as partner. A lone file finds the other beside it."""
    result: list[Source] = []
    days: dict[Path, dict[str, Source]] = {}
    for source in sources:
        path = Path(source.label)
        if isinstance(source.content, Path) and (role := _ROLE.search(path.name)):
            pattern = path.with_name(_ROLE.sub("*", path.name))
            days.setdefault(pattern, {})[role[0].lower()] = source
        else:
            result.append(source)
    for pattern, files in days.items():
        known = next(iter(files.values()))
        for missing in {"message", "orderbook"} - files.keys():
            other = pattern.with_name(pattern.name.replace("*", missing))
            if other.is_file():
                files[missing] = Source(str(other), other)
            elif re.search(r"_\d+_\d+_\*_\d", pattern.name):
                raise DataError(f"{known.label} needs its {missing} file, {other.name}, beside it")
        both = len(files) == 2
        result.append(files["message"]._replace(partner=files["orderbook"]) if both else known)
    return result


def fits(table: Table, reading: Reading) -> bool:
    return table.source.partner is not None and bool(_ROLE.search(table.source.stem))


def read(table: Table, reading: Reading) -> list[Book]:
    """One day's book, from the table of its messages."""
    source, partner = table.source, table.source.partner
    assert partner is not None
    messages = _numbers(table, reading, len(_FIELDS))
    with opened(partner, reading) as books:
        cells = _numbers(books, reading, None)
    if len(messages) != len(cells):
        short = source if len(messages) < len(cells) else partner
        raise DataError(
            f"{short.label} ends at row {min(len(messages), len(cells)):,} but its partner has "
            f"{max(len(messages), len(cells)):,} rows; it is cut short, or from another day"
        )
    time, kind, _, size, price, direction = messages.T
    if (early := (np.diff(time, prepend=0) < 0) | (time > 2 * DAY)).any():
        raise table.error(f"{table.row_text(early.argmax())} is out of time order")
    cells = cells.reshape(len(cells), -1, 4)
    prices, sizes = cells[:, :, ::2], cells[:, :, 1::2]
    prices[(np.abs(prices) >= _DUMMY) | (sizes <= 0)] = np.nan
    if (row := _first_unmatched(prices, kind, price, direction)) is not None:
        raise DataError(
            f"{source.label} does not match {Path(partner.label).name}: the order in row "
            f"{row + 1:,} is not in that row's book; use the files of one day"
        )
    prices /= _PER_UNIT
    name = _NAME.match(source.stem)
    notes, hours = [], None
    date = pd.to_datetime(name["date"] if name else "", format="%Y-%m-%d", errors="coerce")
    if pd.isna(date):
        date = pd.Timestamp("2000-01-03")
        notes.append("the file's name has no date, so 2000-01-03 stands in")
    if name and name["open"] and int(name["open"]) < int(name["close"]) <= 1000 * DAY:
        hours = Hours(int(name["open"]) / 1000, int(name["close"]) / 1000)
    traded = np.isin(kind, _EXECUTIONS)
    halted = carried_forward(np.where(kind == _HALT, price < 1, np.nan)) == 1
    fields = {field: messages[:, n].astype(np.int64) for n, field in enumerate(_FIELDS)}
    fields |= {"time": time, "price": np.where(kind == _HALT, price, price / _PER_UNIT)}
    book = Book(
        name=(name and name["symbol"]) or source.stem.partition("_")[0],
        source=partner.label,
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
        messages=pd.DataFrame(fields),
        hours=hours,
        notes=tuple(notes),
    )
    return [book]


def _numbers(table: Table, reading: Reading, width: int | None) -> np.ndarray:
    """The first `width` columns, or all those of a book, as (row, column)."""
    filled = sum(map(any, table.sample))
    if filled < (width or 4) or (width is None and filled % 4):
        wanted = f"{width} columns" if width else "4 columns for each level"
        raise table.error(f"has {filled} columns, where LOBSTER has {wanted}")
    values = np.stack(list(all_rows(table, reading, None, range(width or filled)).numbers.values()))
    blank = ~(np.abs(values) < 2.0**63)
    if (partial := blank.any(axis=0) & ~blank.all(axis=0)).any():
        row = table.row_text(int(partial.argmax()))
        raise table.error(f"{row} is incomplete; is it cut short?")
    return np.ascontiguousarray(values.T[~blank[0]] if blank[0].any() else values.T)


def _first_unmatched(
    prices: np.ndarray, kind: np.ndarray, price: np.ndarray, direction: np.ndarray
) -> int | None:
    """A new order that lies within the book's levels must show in the book of its own row."""
    rows = np.flatnonzero(kind == _NEW_ORDER)
    side = prices[rows, :, (direction[rows] > 0).astype(int)]
    beyond = (side[:, -1] - price[rows]) * direction[rows] > 0
    absent = ~(side == price[rows, None]).any(axis=1) & ~beyond
    return int(rows[absent][0]) if absent.sum() > max(2, len(rows) / 20) else None


LAYOUT = Layout("book", fits, read, paired)
