"""Align series into one long path, and cut it into windows."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from marketloom.core.errors import DataError, SettingError
from marketloom.core.hours import DAY
from marketloom.core.paths import Paths
from marketloom.core.timeline import Timeline, cut_windows, without_closures
from marketloom.data.intake import read
from marketloom.data.reading import Reading
from marketloom.data.series import SECOND, WHOLE_DAY, Series, last_of_runs, listed


def align(data: Any, reading: Reading | None = None) -> Timeline:
    """The prices in `data`, which is anything that `read` takes, at the times that all share.

    One series keeps its column's name; several are named by symbol. Times count from the first.
    """
    reading = reading or Reading()
    found = read(data, reading)
    seconds = reading.bar_seconds
    notes = [note if len(found) == 1 else f"{s.name}: {note}" for s in found for note in s.notes]
    if seconds is None and len(found) > 1 and any(series.kind != "bars" for series in found):
        seconds = 60
        notes.append("took each minute's last price, to align the series (--bar-seconds)")
    _check_alike(found, seconds)
    keys = [_keys(series, seconds, len(found) > 1) for series in found]
    rows = [last_of_runs(key) for key in keys]
    keys = [key[last] for key, last in zip(keys, rows, strict=True)]
    shared = reduce(lambda a, b: a if np.array_equal(a, b) else np.intersect1d(a, b, True), keys)
    if len(shared) < 2:
        spans = [f"{s.name} ({s.stamp_text(0)[:10]} to {s.stamp_text(-1)[:10]})" for s in found]
        raise DataError(
            f"{listed(spans, 4)} share under two times; choose assets with --symbol, or join "
            "files of one asset with --name" if found[1:] else f"{spans[0]} has only one price"
        )  # fmt: skip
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
    if series.clock == "steps":
        return series.stamps
    if seconds == DAY or not series.intraday:
        by_date = several or seconds or "offset" in series.columns
        return series.written // WHOLE_DAY * WHOLE_DAY if by_date else series.stamps
    if not seconds:
        return series.stamps
    step = int(seconds) * SECOND
    return (series.stamps // step + (series.kind != "bars")) * step


def window_starts(timeline: Timeline, length: int, stride: int = 1) -> np.ndarray:
    """The first point of each window of `length` points that `windows` can cut."""
    if length < 2 or stride < 1:
        raise SettingError(
            f"windows need a length from 2 and a stride from 1, not {length}, {stride}"
        )
    if _spans_closures(timeline, length):
        kept = without_closures(timeline)[1]
        return kept[: max(0, len(kept) - length + 1) : stride]
    passed = np.append(0, np.cumsum(timeline.closures))
    return np.flatnonzero(passed[length - 1 :] == passed[: max(0, len(passed) - length + 1)])[
        ::stride
    ]


def windows(
    timeline: Timeline, length: int, stride: int = 1, *, starts: np.ndarray | None = None
) -> Paths:
    """Windows of `length` points: all of them, or those at some of `window_starts`.

    No step of a window is a jump over a night, a weekend or a lunch break. Windows stay inside
    one session where sessions are at least twice as long; otherwise they run on into the next,
    with the closure cut out. Each has the label of its first point. Without closures or `starts`,
    the values are a read-only view and take no memory.
    """
    view = starts is None and not timeline.closures.any()
    starts = window_starts(timeline, length, stride) if starts is None else starts
    if not len(starts):
        raise DataError(f"{len(timeline.times):,} points are too few for a window of {length:,}")
    if _spans_closures(timeline, length):
        joined, kept = without_closures(timeline)
        cut = cut_windows(joined, length, np.searchsorted(kept, starts))
        true, first = timeline.values[0, starts, None], cut.values[:, :1]
        positive = timeline.values[0].min(axis=0) > 0
        scaled = cut.values * true / np.where(positive, first, 1)
        values = np.where(positive, scaled, cut.values - first + true)
        cut = replace(cut, values=values, dates=timeline.points(starts).stamps()[0])
    else:
        cut = cut_windows(timeline, length, slice(None, None, stride) if view else starts)
    alike = cut.times.ndim == 2 and np.allclose(cut.times, cut.times[0], rtol=0, atol=2e-6)
    labels = None if timeline.point_labels is None else timeline.point_labels[starts]
    return replace(cut, times=cut.times[0] if alike else cut.times, labels=labels)


def _spans_closures(timeline: Timeline, length: int) -> bool:
    shut = np.flatnonzero(timeline.closures)
    sessions = np.diff(shut, prepend=-1, append=len(timeline.closures))
    return bool(len(shut)) and sessions[sessions >= 2 * length].sum() < 0.8 * sessions.sum()
