"""Databento's bars and trades, whose prices are whole billionths unless decimals were asked for."""

from dataclasses import replace

from marketloom.data.layouts import prices
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Table

PER_UNIT = 1e9
# No price in currency is as large, and only one under a cent is smaller in billionths.
SMALLEST_SCALED = 1e7


def fits(table: Table, reading: Reading) -> bool:
    return table.has("tsevent", "rtype")


def read(table: Table, reading: Reading) -> list[Series]:
    if not table.has("symbol") and table.has("instrumentid"):
        reading = replace(reading, column={"symbol": "instrument_id", **reading.column})
    return [_in_currency(series) for series in prices.read(table, reading)]


def _in_currency(series: Series) -> Series:
    if "close" not in series.columns or not (series.prices > SMALLEST_SCALED).any():
        return series
    scaled = {n: v / PER_UNIT for n, v in series.columns.items() if n in ("open", "close")}
    return replace(series, columns=series.columns | scaled).noted("prices are in billionths")


LAYOUT = Layout("prices", fits, read)
