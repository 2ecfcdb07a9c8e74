"""Tables next to each other on one sheet, each with its own dates, as terminals export them."""

import re

from marketloom.data.layouts import prices
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import Series
from marketloom.data.tables import Table
from marketloom.data.tables.cells import is_numeric
from marketloom.data.tables.names import is_time


def fits(table: Table, reading: Reading) -> bool:
    blocks = _blocks(table)
    dates = {tuple(table.sample[block[0]]) for block in blocks}
    priced = all(any(is_numeric(table.sample[c]) for c in block[1:]) for block in blocks)
    return len(dates) > 1 and priced and not (reading.price or reading.column)


def read(table: Table, reading: Reading) -> list[Series]:
    found = []
    for block in _blocks(table):
        names = [name if c in block else "" for c, name in enumerate(_names(table))]
        found += prices.read(table.renamed(names), reading)
    return found


def _names(table: Table) -> list[str]:
    """Without the `.1` that pandas adds to a name that repeats."""
    return [re.sub(r"\.\d+$", "", name) for name in table.names]


def _blocks(table: Table) -> list[range]:
    """The columns from each repeat of the first time column to the next."""
    names = _names(table)
    first = next(filter(is_time, names), None)
    starts = [column for column, name in enumerate(names) if name == first]
    return list(map(range, starts, [*starts[1:], len(names)]))


LAYOUT = Layout("prices", fits, read)
