"""Any table of bars, trades or quotes. Its columns are found by name and by content."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from marketloom.core.days import SUMMED
from marketloom.core.hours import DAY
from marketloom.data.arrays import last_of_runs
from marketloom.data.cleaning.bad_ticks import without_bad_ticks
from marketloom.data.cleaning.order import in_time_order, without_blanks
from marketloom.data.cleaning.quotes import with_mids
from marketloom.data.columns.roles import PriceColumns, Roles, price_columns
from marketloom.data.columns.rows import Rows, all_rows, batches
from marketloom.data.layouts.layout import Layout
from marketloom.data.options import Reading
from marketloom.data.series import (
    NO_STAMP,
    SECOND,
    Edge,
    Kind,
    Series,
    concatenate,
    step_seconds,
)
from marketloom.data.tables import Table
from marketloom.data.tables.names import NAMES, plain
from marketloom.data.tables.symbols import symbol_of

MERGE_FROM_ROWS = 8_000_000
JUDGED_ROWS = 2000
_SMALL_TABLE = 20_000
_MINUTE = 60 * SECOND
_SIMULATED = {"time", "close", "volume", "trades", "mid", "spread"}
_EDGES: dict[str, Edge] = {"opentime": "start", "starttime": "start", "windowstart": "start"}
_EDGES |= {"closetime": "end", "endtime": "end"}


def read(table: Table, reading: Reading) -> list[Series]:
    """Each series of a table. Very many ticks are merged into bars as they come."""
    columns = price_columns(table, reading)
    if columns.timing is None:
        table.notes.append("no time column: rows taken as successive steps (--column time=NAME)")
    kind, pieces = _kind_and_rows(table, columns, reading)
    seconds = math.gcd(int(reading.bar_seconds or 60), 60)
    parts: dict[str, list[Series]] = {}
    count = 0
    for rows in pieces:
        count += len(rows.stamps)
        many = max(count, table.rows) > MERGE_FROM_ROWS // table.source.among
        for series in _split(table, columns, rows, kind):
            series = without_blanks(with_mids(series))
            if many and kind != "bars" and len(series):
                series = in_time_order(series)
                series = _merged(series if reading.raw else without_bad_ticks(series), seconds)
            parts.setdefault(series.name, []).append(series)
    return [_on_whole_minutes(concatenate(parts.pop(n)).noted(*table.notes)) for n in list(parts)]


def _kind_and_rows(
    table: Table, columns: PriceColumns, reading: Reading
) -> tuple[Kind, Iterator[Rows]]:
    """Bars are read at once, which is faster; ticks in batches, since they may not fit."""
    numbers = {c for roles in columns.assets.values() for c in _wanted(table, roles).values()}
    texts = [column for column in (columns.symbol, columns.label) if column is not None]
    opens = {
        r["open"] for r in columns.assets.values() if r.get("open") not in (None, r.get("close"))
    }
    query = reading, columns.timing, sorted(numbers), texts, opens
    kind: Kind = "bars"
    dated = columns.timing is not None and columns.timing.clock != "steps"
    if dated and len(columns.assets) == 1 and "open" not in next(iter(columns.assets.values())):
        first = all_rows(replace(table, limit=table.limit or _SMALL_TABLE), *query)
        kind = _kind(table, columns, first)
        if len(first.stamps) < _SMALL_TABLE:
            return kind, iter([first])
    return kind, iter([all_rows(table, *query)]) if kind == "bars" else batches(table, *query)


def _kind(table: Table, columns: PriceColumns, rows: Rows) -> Kind:
    """Whether the first rows of the commonest symbol are bars on a regular clock, or events."""
    judged = np.flatnonzero(rows.stamps != NO_STAMP)[:JUDGED_ROWS]
    if columns.symbol is not None and len(judged):
        codes = rows.texts[columns.symbol].codes[judged]
        judged = judged[codes == np.bincount(codes).argmax()]
    steps = np.abs(np.diff(rows.stamps[judged])) / SECOND
    if not len(steps) or np.median(steps) >= 3600:
        return "bars"
    usual = step_seconds(rows.stamps[judged]) or 0
    events = bool(0 < usual < 1 or np.mean(steps[steps < 3600] % max(usual, 1) > 0) > 0.1)
    (roles,) = columns.assets.values()
    price = plain(table.names[roles["close"]]) if "close" in roles else ""
    # A close that repeats or skips a stamp is a duplicate or a hole; any other price is an event.
    if "close" not in price:
        repeats = 0.2 if price in NAMES["close"] or "volume" in roles else 0.6
        events |= bool(np.mean(steps == 0) > repeats or (usual == 1 and np.mean(steps == 1) < 0.8))
    return "bars" if not events else "ticks" if "close" in roles else "quotes"


def _split(table: Table, columns: PriceColumns, rows: Rows, kind: Kind) -> Iterator[Series]:
    """A series for each asset that has its own columns, and each symbol that has its own rows."""
    timing, labels = columns.timing, None
    if columns.label is not None:
        codes, values = rows.texts[columns.label]
        labels = values[codes]
    simulated = "generated_by" in table.names or set(table.names) >= _SIMULATED
    for asset, roles in columns.assets.items():
        channels = {role: rows.numbers[c] for role, c in _wanted(table, roles).items()}
        if kind == "ticks":
            channels.setdefault("trades", np.ones(len(rows.stamps)))
        series = Series(
            name=asset or symbol_of(table.source),
            kind=kind,
            stamps=rows.stamps,
            clock=timing.clock if timing else "steps",
            columns=channels,
            price_column=_price_name(table, roles),
            sources=(table.source.label,),
            offsets=rows.offsets,
            edge=_EDGES.get(plain(table.names[timing.columns[-1]])) if timing else None,
            labels=labels,
            simulated=simulated and ("generated_by" in table.names or "mid" in roles),
        )
        if columns.symbol is None:
            yield series
            continue
        codes, symbols = rows.texts[columns.symbol]
        order = np.argsort(codes, kind="stable") if len(symbols) > 1 else None
        ends = np.cumsum(np.bincount(codes, minlength=len(symbols)))
        for symbol, start, end in zip(symbols, [0, *ends], ends, strict=False):
            name = f"{symbol} {asset}" if len(columns.assets) > 1 else str(symbol) or series.name
            yield replace(series if order is None else series.take(order[start:end]), name=name)


def _wanted(table: Table, roles: Roles) -> Roles:
    """Opens show the spread, but only beside closes that are trades too, and with no quotes."""
    name = plain(_price_name(table, roles))
    useful = name in NAMES["close"] and name not in NAMES["adjusted"] and "spread" not in roles
    unread = ("high", "low") if useful else ("open", "high", "low")
    return {role: column for role, column in roles.items() if role not in unread}


def _price_name(table: Table, roles: Roles) -> str:
    column = roles.get("close", roles.get("mid"))
    return "mid" if column is None else table.names[column] if table.headed else "close"


def _on_whole_minutes(series: Series) -> Series:
    """Bars stamped with their last instant, such as 09:30:59.999, are stamped with their ends."""
    first = series.stamps[:JUDGED_ROWS]
    if series.kind != "bars" or series.clock == "steps" or (first % _MINUTE < 59 * SECOND).any():
        return series
    if (series.interval or DAY) > DAY / 2:
        return series
    ends = -(-series.stamps // _MINUTE) * _MINUTE
    return replace(series, stamps=ends, edge="end").noted("rounded stamps up to their bars' ends")


def _merged(series: Series, seconds: int) -> Series:
    """The first row, then one for each `seconds`: its last prices and its total volume."""
    last = np.union1d(0, last_of_runs(series.stamps // (seconds * SECOND)))
    merged = series.take(last)
    firsts = np.append(0, last[:-1] + 1)
    for name in series.columns.keys() & set(SUMMED):
        merged.columns[name] = np.add.reduceat(np.nan_to_num(series.columns[name]), firsts)
    return replace(merged, merged=len(series) - len(last), merged_seconds=seconds).noted(
        f"merged into {seconds}-second bars while reading, to save memory (--bar-seconds)"
    )


LAYOUT = Layout("prices", lambda table, reading: True, read)
