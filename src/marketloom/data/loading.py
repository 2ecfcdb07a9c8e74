"""From one table to its series."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from marketloom.data.cleaning import in_time_order, without_bad_ticks, without_blanks
from marketloom.data.fetch import Rows, fetch
from marketloom.data.layout import Layout, Roles, find_layout
from marketloom.data.names import NAMES, plain, symbol_of
from marketloom.data.reading import Reading
from marketloom.data.series import (
    NO_STAMP,
    SECOND,
    SUMMED,
    Kind,
    Series,
    carried_forward,
    concatenate,
    last_of_runs,
    step_seconds,
)
from marketloom.data.tables import Table

MERGE_FROM_ROWS = 8_000_000
_SIMULATED = {"time", "close", "volume", "trades", "mid", "spread"}
_UNREAD = ("open", "high", "low")


def load_series(table: Table, reading: Reading, share: int) -> list[Series]:
    """Each series of a table. Ticks are merged into bars as they come if there are over `share`."""
    layout = find_layout(table, reading)
    kind = find_kind(table, layout)
    numbers = {c for roles in layout.assets.values() for r, c in roles.items() if r not in _UNREAD}
    texts = [column for column in (layout.symbol, layout.label) if column is not None]
    if layout.timing is None:
        table.notes.append("no time column: rows taken as successive steps (--column time=NAME)")
    step = math.gcd(int(reading.bar_seconds or 60), 60)
    parts: dict[str, list[Series]] = {}
    count = 0
    for rows in fetch(
        table, reading, layout.timing, sorted(numbers), texts, batched=kind != "bars"
    ):
        count += len(rows.stamps)
        for series in _split(table, layout, rows, kind):
            series = without_blanks(series)
            if kind != "bars" and max(count, table.rows) > share and len(series):
                series = in_time_order(series)
                series = _merged(series if reading.raw else without_bad_ticks(series), step)
            parts.setdefault(series.name, []).append(series)
    return [concatenate(parts.pop(name)).noted(*table.notes) for name in list(parts)]


def first_stamps(table: Table, layout: Layout) -> np.ndarray:
    """The stamps of the commonest symbol in the first rows."""
    if layout.timing is None or layout.timing.clock == "steps":
        return np.empty(0, np.int64)
    symbol = "0" if layout.symbol is None else f"c{layout.symbol}::VARCHAR"
    query = f"SELECT {layout.timing.stamp}, {symbol} FROM {table.relation} LIMIT 2000"
    rows = [row for row in table.cursor.execute(query).fetchall() if row[0] not in (None, NO_STAMP)]
    commonest = Counter(name for _, name in rows).most_common(1)
    return np.array([stamp for stamp, name in rows if name == commonest[0][0]], np.int64)


def find_kind(table: Table, layout: Layout) -> Kind:
    """Whether rows are bars on a regular clock, or events."""
    roles = next(iter(layout.assets.values()))
    price = plain(table.names[roles["close"]]) if "close" in roles else ""
    if "open" in roles or len(layout.assets) > 1:
        return "bars"
    steps = np.abs(np.diff(stamps := first_stamps(table, layout))) / SECOND
    usual = step_seconds(stamps) or 0
    if not len(steps) or np.median(steps) >= 3600:
        return "bars"
    within_sessions = steps[steps < 3600]
    events = bool(0 < usual < 1 or np.mean(within_sessions % max(usual, 1) > 0) > 0.1)
    # A close that repeats or skips a stamp is a duplicate or a hole; any other price is an event.
    if "close" not in price:
        repeats = 0.2 if price in NAMES["close"] or "volume" in roles else 0.6
        events |= bool(np.mean(steps == 0) > repeats or (usual == 1 and np.mean(steps == 1) < 0.8))
    return "bars" if not events else "ticks" if "close" in roles else "quotes"


def _split(table: Table, layout: Layout, rows: Rows, kind: Kind) -> Iterator[Series]:
    labels = None
    if layout.label is not None:
        codes, values = rows.texts[layout.label]
        labels = values[codes]
    for asset, roles in layout.assets.items():
        columns = {role: rows.numbers[c] for role, c in roles.items() if role not in _UNREAD}
        if kind == "ticks":
            columns.setdefault("trades", np.ones(len(rows.stamps)))
        if rows.offsets is not None:
            columns["offset"] = rows.offsets
        series = Series(
            name=asset or symbol_of(table.source),
            kind=kind,
            stamps=rows.stamps,
            clock=layout.timing.clock if layout.timing else "steps",
            columns=columns,
            price_column=_price_name(table, roles),
            sources=(table.source.label,),
            labels=labels,
            simulated="generated_by" in table.names
            or (set(table.names) >= _SIMULATED and {"close", "mid"} <= roles.keys()),
        )
        if layout.symbol is None:
            yield _with_quotes(series)
            continue
        codes, symbols = rows.texts[layout.symbol]
        order = np.argsort(codes, kind="stable") if len(symbols) > 1 else None
        ends = np.cumsum(np.bincount(codes, minlength=len(symbols)))
        for symbol, start, end in zip(symbols, [0, *ends], ends, strict=False):
            name = f"{symbol} {asset}" if len(layout.assets) > 1 else str(symbol) or series.name
            part = series if order is None else series.take(order[start:end])
            yield _with_quotes(replace(part, name=name))


def _price_name(table: Table, roles: Roles) -> str:
    column = roles.get("close", roles.get("mid"))
    return "mid" if column is None else table.names[column] if table.headed else "close"


def _with_quotes(series: Series) -> Series:
    """Bids and asks as `mid`, `spread` and `depth`. A blank side has not changed."""
    if "bid" not in series.columns:
        return series
    columns = dict(series.columns)
    bid, ask = columns.pop("bid"), columns.pop("ask")
    blank = np.isnan(bid) & np.isnan(ask) if "close" not in columns else np.zeros(len(bid), bool)
    bid, ask = (carried_forward(np.where(side > 0, side, np.nan)) for side in (bid, ask))
    columns |= {"mid": np.where(blank, np.nan, (bid + ask) / 2), "spread": ask - bid}
    sizes = [columns.pop(side) for side in ("bid_size", "ask_size") if side in columns]
    if len(sizes) == 2:
        columns["depth"] = (sizes[0] + sizes[1]) / 2
    if "close" not in columns:
        return replace(series, columns=columns).without(bid > ask, "the bid is above the ask")
    columns["mid"][bid > ask] = columns["spread"][bid > ask] = np.nan
    return replace(series, columns=columns)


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
