"""Tables next to each other on one sheet, each with its own dates, as terminals export them."""

import re
from itertools import pairwise

from marketloom.data.layouts import prices
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Table
from marketloom.data.tables.names import is_time


def fits(table: Table, reading: Reading) -> bool:
    dates = {tuple(table.sample[column]) for column in _date_columns(table)}
    if len(dates) < 2 or reading.price or reading.column:
        return False
    numeric = set(table.numeric_columns(besides=_date_columns(table)))
    return all(numeric.intersection(block) for block in _blocks(table))


def read(table: Table, reading: Reading) -> list[Series]:
    found = []
    for block in _blocks(table):
        names = [name if c in block else "" for c, name in enumerate(_names(table))]
        found += prices.read(table.renamed(names), reading)
    return found


def _names(table: Table) -> list[str]:
    """Without the `.1` that pandas adds to a name that repeats."""
    return [re.sub(r"\.\d+$", "", name) for name in table.names]


def _date_columns(table: Table) -> list[int]:
    """The first time column, and its repeats."""
    names = _names(table)
    first = next(filter(is_time, names), None)
    return [column for column, name in enumerate(names) if name == first]


def _blocks(table: Table) -> list[range]:
    """Each table's columns, which begin with its dates unless the sheet ends with some."""
    dates, width = _date_columns(table), len(table.names)
    cuts = [0, *(date + 1 for date in dates)] if dates[-1] == width - 1 else [*dates, width]
    return [range(*ends) for ends in pairwise(cuts)]


LAYOUT = Layout("prices", fits, read)
