"""Order books with one snapshot a row, such as Databento's MBP and Tardis's."""

import re

import numpy as np

from marketloom.data.book import Book
from marketloom.data.columns.rows import Texts, all_rows
from marketloom.data.columns.time_columns import find_timing
from marketloom.data.layouts import databento
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import NO_STAMP
from marketloom.data.tables import Table
from marketloom.data.tables.symbols import symbol_of

_LEVEL = re.compile(
    r"(?P<side>bid|ask)s?(?P<before>\d*)"
    r"(px|price|p|(?P<size>sz|size|amount|qty|quantity|volume|vol|v)|)(?P<after>\d*)"
)
# An empty level may hold the largest integer.
_UNDEFINED = 9e18


def fits(table: Table, reading: Reading) -> bool:
    return bool(len(_level_columns(table)))


def read(table: Table, reading: Reading) -> list[Book]:
    """The book of each symbol."""
    levels, timing = _level_columns(table), find_timing(table, reading)
    if not len(levels) or timing is None:
        raise table.error("an order book needs a time column, and a price and size for each level")
    action, trade = None, []
    if table.has("action", "price", "size"):
        action, trade = table.column("action"), [table.column("price"), table.column("size")]
    symbol = table.find("symbol", "ticker", "instrumentid")
    texts = [column for column in (symbol, action) if column is not None]
    rows = all_rows(table, reading, timing, [*levels.ravel(), *trade], texts)
    ends = np.isnan(rows.numbers[levels.max()][-2:])
    if table.ragged and ends[-1] and not ends[0]:
        table.notes.append("left out the last row, which is cut short")
        rows.stamps[-1] = NO_STAMP

    cells = np.stack([rows.numbers.pop(column) for column in levels.ravel()], axis=1)
    cells = cells.reshape(-1, *levels.shape)
    prices, sizes = cells[:, :, ::2], cells[:, :, 1::2]
    empty = ~((sizes > 0) & (prices > 0) & (prices < _UNDEFINED))
    prices[empty], sizes[empty] = np.nan, 0
    scaled = table.has("bidpx00") and (prices > databento.SMALLEST_SCALED).any()
    scale = databento.PER_UNIT if scaled else 1
    prices /= scale
    trade_prices = trade_sizes = None
    if action is not None:
        traded = (rows.texts[action].values == "T")[rows.texts[action].codes]
        trade_prices = np.where(traded, rows.numbers[trade[0]] / scale, np.nan)
        trade_sizes = np.where(traded, np.nan_to_num(rows.numbers[trade[1]]), 0)

    unnamed = Texts(np.zeros(len(cells), int), np.array([""]))
    codes, names = unnamed if symbol is None else rows.texts[symbol]
    books = []
    for code, name in enumerate(names):
        events = np.flatnonzero((codes == code) & (rows.stamps != NO_STAMP))
        events = events[np.argsort(rows.stamps[events], kind="stable")]
        bid_prices, bid_sizes, ask_prices, ask_sizes = np.moveaxis(cells[events], 2, 0)
        book = Book(
            name=str(name) or symbol_of(table.source),
            source=table.source.label,
            stamps=rows.stamps[events],
            clock=timing.clock,
            bid_prices=bid_prices,
            bid_sizes=bid_sizes,
            ask_prices=ask_prices,
            ask_sizes=ask_sizes,
            trade_prices=None if trade_prices is None else trade_prices[events],
            trade_sizes=None if trade_sizes is None else trade_sizes[events],
            notes=tuple(table.notes),
        )
        books.append(book)
    return [book for book in books if len(book)]


def _level_columns(table: Table) -> np.ndarray:
    """(level, 4) the columns of bid price, bid size, ask price and ask size."""
    levels: dict[int, dict[int, int]] = {}
    for column, name in enumerate(table.names):
        match = _LEVEL.fullmatch(re.sub(r"[\W_]", "", name.lower()))
        if match and bool(match["before"]) != bool(match["after"]):
            slot = 2 * (match["side"] == "ask") + bool(match["size"])
            levels.setdefault(int(match["before"] or match["after"]), {})[slot] = column
    whole = (slots for _, slots in sorted(levels.items()) if len(slots) == 4)
    return np.array([[slots[slot] for slot in range(4)] for slots in whole])


LAYOUT = Layout("book", fits, read)
