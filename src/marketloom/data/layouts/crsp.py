"""CRSP's stock files, which give a day without trades the mid of its quotes, with a minus sign."""

from dataclasses import replace

from marketloom.data.layouts import prices
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Table
from marketloom.data.tables.names import plain


def fits(table: Table, reading: Reading) -> bool:
    return table.has("permno", "prc")


def read(table: Table, reading: Reading) -> list[Series]:
    return [_unsigned(series) for series in prices.read(table, reading)]


def _unsigned(series: Series) -> Series:
    if plain(series.price_column) != "prc" or not (series.prices < 0).any():
        return series
    unsigned = replace(series, columns=series.columns | {"close": abs(series.prices)})
    return unsigned.noted("negative prices are CRSP's mark for a mid; dropped the sign")


LAYOUT = Layout("prices", fits, read)
