"""Binance's archives, which have no header. Other exchanges' klines copy its columns."""

from marketloom.data.columns.numbers import sampled
from marketloom.data.layouts import prices
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Table

_KLINE, _EARLIEST_EPOCH = 12, 1e9
# By width: trades, aggregated trades and klines.
_NAMES = {
    7: "id price qty quote_qty time buyer_is_maker best_match",
    8: "id price qty first_id last_id time buyer_is_maker best_match",
    12: "open_time open high low close volume close_time turnover trades bought paid unused",
}


def fits(table: Table, reading: Reading) -> bool:
    width = _width(table)
    if table.headed or reading.price or reading.column or width not in _NAMES:
        return False
    if width == _KLINE:
        opens, closes = (sampled(table, column, reading.decimal)[0] for column in (0, 6))
        return opens > _EARLIEST_EPOCH and opens < closes < 1.01 * opens
    return {cells[0].lower() for cells in table.sample[width - 2 : width]} <= {"true", "false"}


def read(table: Table, reading: Reading) -> list[Series]:
    table.notes.append("no header: columns taken as Binance's (--column)")
    names = _NAMES[_width(table)].split()
    return prices.read(table.renamed(names + [""] * (len(table.names) - len(names))), reading)


def _width(table: Table) -> int:
    """The columns, less an empty one that a trailing separator makes."""
    return len(table.names) - (not any(table.sample[-1]))


LAYOUT = Layout("prices", fits, read)
