"""Binance's archives, which have no header. Other exchanges' klines copy its columns."""

from marketloom.data.layouts import prices
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Table

# By width: trades, aggregated trades and klines.
_NAMES = {
    7: "id price qty quote_qty time buyer_is_maker best_match",
    8: "id price qty first_id last_id time buyer_is_maker best_match",
    12: "open_time open high low close volume close_time turnover trades bought paid unused",
}


def fits(table: Table, reading: Reading) -> bool:
    if table.headed or reading.price or reading.column or len(table.names) not in _NAMES:
        return False
    first = [cells[0] for cells in table.sample]
    if len(first) == 12:
        return first[0].isdecimal() and first[6].isdecimal() and first[6].endswith("999")
    return first[0].isdecimal() and {cell.lower() for cell in first[-2:]} <= {"true", "false"}


def read(table: Table, reading: Reading) -> list[Series]:
    table.notes.append("no header: columns taken as Binance's (--column)")
    return prices.read(table.renamed(_NAMES[len(table.names)].split()), reading)


LAYOUT = Layout("prices", fits, read)
