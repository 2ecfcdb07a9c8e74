"""Which way of writing time a column holds."""

import re
from collections import Counter
from typing import Literal

import numpy as np

from marketloom.data.columns.dates import DATE, ZONE
from marketloom.data.columns.numbers import sampled
from marketloom.data.options import Reading
from marketloom.data.tables import Table
from marketloom.data.tables.cells import is_missing, is_number
from marketloom.data.tables.names import NAMES, plain

Form = Literal["stamp", "epoch", "date", "serial", "yyyymmdd", "clock", "hhmmss", "steps"]
WHOLE: tuple[Form, ...] = ("stamp", "epoch")
DAYS: tuple[Form, ...] = ("date", "serial", "yyyymmdd")
CLOCKS: tuple[Form, ...] = ("clock", "hhmmss")

# What spreadsheets and pandas write before a bare time of day.
NO_DAY = "(?:(?:1899-12-3.|1900-01-01)[ T]|0 days )?"
_CLOCK = re.compile(rf"{NO_DAY}\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M)?({ZONE})?", re.I)
_MIDNIGHT = re.compile(r"[ T]0?0:00(:00(\.0+)?)?$")
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(?P<time>\d{4}|\d{6}|\d{9})?")
# Seconds from 1989 to 2049, and a spreadsheet's days from 1913 to 2119.
_LIKELY_EPOCHS, _LIKELY_SERIALS = (6e8, 2.5e9), (5_000, 80_000)


def form_of(table: Table, column: int, reading: Reading, *, named: bool) -> Form | None:
    """A column's form, if any. Numbers are more readily times in a column `named` for them."""
    cells = [cell for cell in table.sample[column] if not is_missing(cell)]
    if not cells:
        return None
    form = Counter(map(_cell_form, cells[:: len(cells) // 25 + 1])).most_common(1)[0][0]
    if form == "stamp" and all(map(_MIDNIGHT.search, cells)):
        return "date"
    if form != "number":
        return form
    if not named and table.headed and table.names[column]:
        return None
    values = sampled(table, column, reading.decimal)
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    if named:
        return _named_form(table, plain(table.names[column]), values)
    seconds = values / per_second(np.abs(values).max())
    return "epoch" if _within(seconds, *_LIKELY_EPOCHS) else None


def per_second(epoch: float) -> float:
    """How many of an epoch's units make a second, judged by its size."""
    return 1000.0 ** sum(epoch >= limit for limit in (1e10, 1e13, 1e16))


def _cell_form(cell: str) -> Form | Literal["number"] | None:
    cell = " ".join(cell.split())
    if compact := _COMPACT.fullmatch(cell):
        return "stamp" if compact["time"] else "date"
    if _CLOCK.fullmatch(cell):
        return "clock"
    if date := DATE.match(cell):
        return "stamp" if cell[date.end() :] else "date"
    return "number" if is_number(cell) else None


def _named_form(table: Table, name: str, values: np.ndarray) -> Form | None:
    size, says_date = np.abs(values).max(), "dat" in name
    # Near 1970, only whole hours tell seconds from other numbers.
    if size > 1e8 or (size > 1e6 and not (values % 3600).any()):
        return "epoch"
    if says_date and _within(values, 1600_00_00, 2200_00_00):
        return "yyyymmdd"
    minutes = values * 1440
    on_minutes = np.allclose(minutes, minutes.round(), rtol=0, atol=0.02) and (values % 1).any()
    if _within(values, *_LIKELY_SERIALS) and (says_date or on_minutes):
        return "serial"
    if says_date and size > 3000:
        return None
    if not any(plain(other) in NAMES["date"] for other in table.names if plain(other) != name):
        return "steps"
    # Beside a date, a column called T or TS is a stock.
    return "hhmmss" if name in NAMES["time"] and len(name) > 2 and size <= 24_00_00 else None


def _within(values: np.ndarray, low: float, high: float) -> bool:
    return bool(low < values.min() and values.max() < high)
