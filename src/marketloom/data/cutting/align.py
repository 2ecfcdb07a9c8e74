"""Align series into one long path."""

from functools import reduce
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.hours import DAY
from marketloom.core.timeline import Timeline
from marketloom.core.words import listed, shared_notes
from marketloom.data.arrays import last_of_runs
from marketloom.data.options import Reading
from marketloom.data.readers import read
from marketloom.data.series import SECOND, WHOLE_DAY, Series


def align(data: Any, reading: Reading | None = None, *, allow_one: bool = False) -> Timeline:
    """The prices in `data`, which is anything that `read` takes, at the times that all share.

    One series keeps its column's name; several are named by symbol. Times count from the first.
    A single time is refused, unless `allow_one`.
    """
    reading = reading or Reading()
    found = read(data, reading)
    seconds = reading.bar_seconds
    notes = shared_notes((series.name, series.notes) for series in found)
    if seconds is None and len(found) > 1 and any(series.kind != "bars" for series in found):
        seconds = 60
        notes.append("took each minute's last price, to align the series (--bar-seconds)")
    _check_alike(found, seconds)
    keys = [_keys(series, seconds, len(found) > 1) for series in found]
    rows = [last_of_runs(key) for key in keys]
    keys = [key[last] for key, last in zip(keys, rows, strict=True)]
    shared = reduce(lambda a, b: a if np.array_equal(a, b) else np.intersect1d(a, b, True), keys)
    if len(shared) < (1 if allow_one else 2):
        spans = [f"{s.name} ({s.stamp_text(0)[:10]} to {s.stamp_text(-1)[:10]})" for s in found]
        if len(found) == 1:
            raise DataError(f"{spans[0]} has only one price")
        raise DataError(
            f"{listed(spans, 4)} share under two times; choose assets with --symbol, or join "
            "files of one asset with --name"
        )
    if (most := max(map(len, keys))) > len(shared):
        shortest = found[int(np.argmin([len(key) for key in keys]))].name
        notes.append(
            f"kept the {len(shared):,} of {most:,} times that all series share; "
            f"{shortest} has the fewest (--symbol)"
        )
    rows = [last[np.searchsorted(key, shared)] for key, last in zip(keys, rows, strict=True)]
    values = np.stack([s.prices[last] for s, last in zip(found, rows, strict=True)], axis=-1)
    first = found[0]
    names = tuple(s.name for s in found) if found[1:] else (first.price_column,)
    labels = None if first.labels is None else first.labels[rows[0]]
    origin = 0 if first.clock == "steps" else shared[0]
    dates = None if first.clock == "steps" else shared[:1].view("M8[us]")
    return Timeline(
        values[None], (shared - origin) / SECOND, names, dates, None, labels, tuple(notes)
    )


def _check_alike(found: list[Series], seconds: float | None) -> None:
    first = found[0]
    for series in found[1:]:
        pair = f"{first.name} and {series.name}"
        if (first.clock == "steps") != (series.clock == "steps"):
            raise DataError(f"of {pair}, only one has dates; they cannot be aligned")
        if series.intraday and first.intraday and series.clock != first.clock:
            raise DataError(f"of {pair}, only one states its time zone; pass --stamp-zone")
        if (
            not seconds
            and (first.intraday or series.intraday)
            and series.interval != first.interval
        ):
            raise DataError(f"{pair} have bars of different lengths; pass --bar-seconds")


def _keys(series: Series, seconds: float | None, several: bool) -> np.ndarray:
    """The time under which each row is matched: the same for all the rows of one bar."""
    # One row has no spacing to show that it is intraday, but its time of day does.
    if series.clock == "steps" or (len(series) == 1 and series.written[0] % WHOLE_DAY):
        return series.stamps
    if seconds == DAY or not series.intraday:
        by_date = several or seconds or (series.written != series.stamps).any()
        return series.written // WHOLE_DAY * WHOLE_DAY if by_date else series.stamps
    if not seconds:
        return series.stamps
    step = int(seconds) * SECOND
    return (series.stamps // step + (series.kind != "bars")) * step
