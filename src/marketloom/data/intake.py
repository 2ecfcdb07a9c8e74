"""The front door: any data to clean series."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from marketloom.core.days import TradingDays
from marketloom.core.errors import DataError
from marketloom.core.hours import DAY
from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map
from marketloom.data import loading
from marketloom.data.books import level_columns, snapshot_books
from marketloom.data.cleaning import (
    in_time_order,
    split_adjusted,
    with_own_volumes,
    without_bad_ticks,
)
from marketloom.data.layout import find_layout
from marketloom.data.lobster import Pair, lobster_book, paired
from marketloom.data.reading import Reading
from marketloom.data.ready import holds_paths
from marketloom.data.series import Series, concatenate, listed, step_seconds
from marketloom.data.sources import Source, sources_of
from marketloom.data.tables import opened
from marketloom.data.zones import to_utc


def read(data: Any, reading: Reading | None = None) -> list[Series]:
    """Each instrument in `data`, cleaned and in time order.

    `data` is a file, a folder, a pandas or Polars frame, a NumPy array, a list of those, or a
    dict of frames by symbol. Files of one symbol join, and a symbol column splits. Series that
    were read before pass through.
    """
    if items := _already_read(data):
        return items
    reading = reading or Reading()
    with sources_of(data) as sources:
        tables = paired(sources)
        share = loading.MERGE_FROM_ROWS // len(tables)
        loaded = parallel_map(lambda table: _load(table, reading, share), tables)
    groups: dict[str, list[Series]] = {}
    for series in (series for parts in loaded for series in parts):
        groups.setdefault(series.name, []).append(series)
    del loaded
    found = [series for name in list(groups) for series in _joined(groups.pop(name), reading)]
    result = parallel_map(lambda series: _finished(series, reading), _selected(found, reading))
    return _unique_names(result)


def kind_of(
    data: Any, reading: Reading | None = None
) -> Literal["bars", "series", "paths", "book"]:
    """What `data` holds, judged by the first rows of its first table.

    `bars` are intraday rows with volumes or quotes, which suit `trading_days`; `series` are any
    other prices; `paths` are ready-made; a `book` has levels. `read` takes all but `paths`.
    """
    if isinstance(data, Paths | TradingDays):
        return "paths" if isinstance(data, Paths) else "bars"
    if found := _already_read(data):
        traded = {"volume", "mid"} & found[0].columns.keys()
        return "bars" if traded and found[0].intraday else "series"
    reading = reading or Reading()
    with sources_of(data) as sources:
        first = paired(sources)[0]
        if isinstance(first, Pair):
            return "book"
        with opened(first, reading) as table:
            if holds_paths(table):
                return "paths"
            if level_columns(table) is not None:
                return "book"
            layout = find_layout(table, reading)
            step = step_seconds(loading.first_stamps(table, layout)) or DAY
    traded = {"volume", "bid", "mid"} & next(iter(layout.assets.values())).keys()
    return "bars" if traded and step <= DAY / 2 else "series"


def _already_read(data: Any) -> list[Series]:
    items = list(data) if isinstance(data, list | tuple) else [data]
    return items if all(isinstance(item, Series) for item in items) else []


def _load(source: Source | Pair, reading: Reading, share: int) -> list[Series]:
    if isinstance(source, Pair):
        found = [lobster_book(source, reading).series()]
    else:
        with opened(source, reading) as table:
            if holds_paths(table):
                raise table.error("holds ready-made paths, where prices over time are needed")
            if level_columns(table) is not None:
                found = [book.series() for book in snapshot_books(table, reading)]
            else:
                found = loading.load_series(table, reading, share)
    empty = [series.name for series in found if not len(series)]
    if len(empty) == len(found):
        raise DataError(f"{source.label}: no row has both a time and a price")
    # A totals row or a repeated header looks like a symbol with no usable rows.
    found = [series for series in found if len(series)]
    if empty:
        found[0] = found[0].noted(f"left out {listed(empty)}: no prices")
    if reading.name:
        found = [replace(series, name=reading.name) for series in found]
    if reading.stamp_zone:
        found = [to_utc(series, reading.stamp_zone) for series in found]
    return [in_time_order(series) for series in found]


def _joined(parts: list[Series], reading: Reading) -> list[Series]:
    """Parts of one name as one series, unless they plainly differ."""
    if len(parts) == 1:
        return parts
    ordered = sorted(parts, key=lambda part: part.stamps[0])
    intervals = {part.interval for part in parts if len(part) > 20}
    if len({(part.kind, part.clock) for part in parts}) > 1 or len(intervals) > 1:
        problem = "differ in kind, bar length or time zone (--stamp-zone)"
    elif any(map(_disagree, ordered, ordered[1:])):
        problem = "have different prices at the same times"
    else:
        if parts[0].kind != "bars":
            ends = np.maximum.accumulate([part.stamps[-1] for part in ordered])
            ordered[1:] = [
                part.without(_repeats(part, before, end), "also in another file")
                for part, before, end in zip(ordered[1:], ordered, ends, strict=False)
            ]
        whole = concatenate(ordered)
        ordered_whole = in_time_order(whole.take(np.argsort(whole.stamps, kind="stable")))
        return [ordered_whole.noted(f"joined {len(parts)} files")]
    if reading.name:
        raise DataError(f"cannot join {listed([p.sources[0] for p in parts])}: they {problem}")
    return [
        part.noted(f"not joined to the other files of {part.name}: they {problem}")
        for part in parts
    ]


def _repeats(part: Series, before: Series, end: int) -> np.ndarray:
    overlap = part.stamps <= end
    overlap[overlap] = np.isin(part.stamps[overlap], before.stamps)
    # Events on one stamp may be cut across two files.
    return overlap & (part.stamps[0] < end)


def _disagree(earlier: Series, later: Series) -> bool:
    rows = np.flatnonzero(later.stamps[:5000] <= earlier.stamps[-1])
    rows = rows[np.append(np.diff(later.stamps[rows]) > 0, True)[: len(rows)]]
    others = np.searchsorted(earlier.stamps, later.stamps[rows], side="right") - 1
    same_time = earlier.stamps[others] == later.stamps[rows]
    same = np.isclose(earlier.prices[others], later.prices[rows], rtol=1e-5, atol=0)[same_time]
    return len(same) > 2 and same.mean() < 0.7


def _selected(found: list[Series], reading: Reading) -> list[Series]:
    names = [series.name for series in found]
    for name in reading.symbol:
        if name not in names:
            raise DataError(f"no series is called {name!r}; there are {listed(names, 12)}")
    return [s for name in reading.symbol for s in found if s.name == name] or found


def _finished(series: Series, reading: Reading) -> Series:
    if not (reading.raw or series.simulated):
        series = split_adjusted(
            series if series.merged else without_bad_ticks(with_own_volumes(series))
        )
    columns = {name: values for name, values in series.columns.items() if name != "adjusted"}
    for name in {"volume", "trades"} & columns.keys():
        values = columns[name]
        if not values.min() >= 0:
            unknown = ~(values >= 0)
            columns[name] = np.where(unknown, 0, values)
            series = series.noted(
                f"{name} is missing or negative in {unknown.sum():,} rows; set to 0"
            )
        if not (series.simulated or columns[name].any()):
            del columns[name]
            series = series.noted(f"{name} is zero throughout, so it is taken as unknown")
    return replace(series, columns=columns)


def _unique_names(found: list[Series]) -> list[Series]:
    """Series that share a symbol are named after as much of their paths as tells them apart."""
    names = [series.name for series in found]
    for name in [name for name, count in Counter(names).items() if count > 1]:
        rows = [row for row, other in enumerate(names) if other == name]
        paths = [Path(found[row].sources[0]) for row in rows]
        stems = [Source(str(path), None).stem for path in paths]
        numbered = [f"{name} {number + 1}" for number in range(len(rows))]
        for labels in (stems, [f"{path.parent.name}/{name}" for path in paths], numbered):
            if len(set(labels)) == len(rows) and not set(labels) & set(names) - {name}:
                break
        for row, label in zip(rows, labels, strict=True):
            found[row] = replace(found[row], name=label)
    return found
