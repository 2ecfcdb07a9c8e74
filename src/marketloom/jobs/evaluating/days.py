"""Evaluate trading days, and their orders where both sides have them."""

from contextlib import suppress
from typing import Any

import numpy as np

from marketloom.core.checks import check_sample
from marketloom.core.days import FIRST_UNSEEN_DAY, TradingDays, are_days, built_like
from marketloom.core.errors import DataError, SettingError
from marketloom.core.model import Model
from marketloom.core.paths import Paths
from marketloom.core.progress import progress
from marketloom.data import Reading, kind_of, read, read_books, read_paths, trading_days
from marketloom.jobs.evaluating.shapes import as_days
from marketloom.realism import Tape, compare_days, compare_orders, lobster_tables

_DAYS_FOR_EACH_REAL, _USUAL_DAYS, _MOST_DAYS = 8, 128, 512
_FEWEST_DAYS, _USUAL_BARS = 64, 2_000_000
_CHUNK = 32
_TAPES = 4
_LONGEST_BARE_BAR, _FEWEST_BARE_DATES = 300, 3


def both_as_days(
    source: Any, against: Any, reading: Reading, length: int | None
) -> tuple[Any, Any] | None:
    """The two sides for `evaluate_days`, or None if they are to be compared as paths."""
    paths = source.sample(1, seed=0) if isinstance(source, Model) else source
    if isinstance(paths, TradingDays) or (isinstance(paths, Paths) and are_days(paths)):
        if length is not None:
            raise SettingError("--length is for paths; choose the part of a day with --window")
        return source, against
    if isinstance(source, Model) or length is not None:
        return (source, against) if isinstance(against, TradingDays) else None
    if (kind := kind_of(source)) in ("bars", "book"):
        return (source, against) if kind_of(against, reading) != "paths" else None
    if not _holds_days(against, reading):
        return None
    if kind == "series":
        return (source, against) if _holds_days(source, Reading()) else None
    with suppress(DataError):  # the real bars may make windows, but no whole day
        real = trading_days(against, reading, need_volume=False)
        if days := as_days(read_paths(source), real):
            return days, real
    return None


def evaluate_days(
    source: Any, against: Any, reading: Reading, n: int | None, seed: int
) -> dict[str, Any]:
    """`source` is a model, or simulated days as anything that `trading_days` takes."""
    simulated = source
    if not isinstance(source, Model | Paths):
        # What describes the real files' layout does not apply to the simulated ones.
        session = ("zone", "hours", "window", "bar_seconds", "raw")
        shared = Reading(**{name: getattr(reading, name) for name in session})
        simulated = trading_days(source, shared, need_volume=False)
    real = against
    if not isinstance(against, Paths | TradingDays):
        real = trading_days(against, reading, need_volume=False)
        if isinstance(simulated, TradingDays) and simulated.bar_seconds > real.bar_seconds:
            real = trading_days(
                against, reading, bar_seconds=simulated.bar_seconds, need_volume=False
            )
    known = isinstance(real, TradingDays)
    days = real.paths if known else real
    notes = list(real.notes if known else ())
    if isinstance(simulated, Model):
        simulated = _drawn(simulated, days, n, seed)
    elif isinstance(simulated, TradingDays):
        notes += [f"simulated data: {note}" for note in simulated.notes if note not in notes]
        simulated = _same_symbols(simulated.session, days)
    comparison = compare_days(days, simulated, tick=real.tick if known else None, seed=seed)
    return {
        "subtitle": (f"{real.symbol}: " if known else "") + comparison["description"],
        "comparison": comparison,
        "orders": _orders(source, against, reading, (days.times[0], days.times[-1]), seed),
        "notes": notes,
    }


def _holds_days(data: Any, reading: Reading) -> bool:
    """Intraday rows with volumes or quotes, or one asset's bare prices in short bars."""
    if (kind := kind_of(data, reading)) != "series":
        return kind != "paths"
    series, *others = read(data, reading)
    if others or not series.intraday or (series.interval or 0) > _LONGEST_BARE_BAR:
        return False
    return len(np.unique(series.times.astype("M8[D]"))) >= _FEWEST_BARE_DATES


def _drawn(model: Any, real: Paths, n: int | None, seed: int) -> Paths:
    # Past eight for each real day, more days would sharpen the tests by 6% at most.
    enough = np.clip(_DAYS_FOR_EACH_REAL * len(real), _USUAL_DAYS, _MOST_DAYS)
    n = n or int(np.clip(_USUAL_BARS // len(real.times), _FEWEST_DAYS, enough))
    check_sample(n, seed, 0, 10 * real.values[0].size)
    first = 0
    if hasattr(model, "tape"):
        first = FIRST_UNSEEN_DAY
        # A market's bar length is only how it reports; its days are the same.
        model = model.changed({"exchange.bar_seconds": round(np.diff(real.times).min())})
    parts = []
    with progress("Simulating days", n) as advance:
        for start in range(0, n, _CHUNK):
            part = model.sample(min(_CHUNK, n - start), seed=seed, start=first + start)
            parts.append(built_like(part, real))
            advance(len(part))
    return Paths.concatenate(parts)


def _same_symbols(simulated: Paths, real: Paths) -> Paths:
    """Of many simulated symbols, those that the real data has, if any."""
    shared = np.isin(np.asarray(simulated.labels), np.asarray(real.labels, dtype=str))
    return simulated[shared] if shared.any() else simulated


def _orders(
    source: Any, against: Any, reading: Reading, window: tuple[float, float], seed: int
) -> dict[str, Any] | None:
    if not (hasattr(source, "tape") or isinstance(source, list | tuple)):
        return None
    if not (real := _tapes(against, reading)):
        return None
    if isinstance(source, list | tuple):
        simulated = _tapes(source, Reading())
    else:
        levels = real[0][1].shape[1] // 4
        simulated = [source.tape(day, seed=seed).lobster(levels) for day in range(_TAPES)]
    return compare_orders(real, simulated, window=window, seed=seed) if simulated else None


def _tapes(data: Any, reading: Reading) -> list[Tape]:
    """The days of one symbol that have messages. Several symbols' orders do not pool."""
    if isinstance(data, TradingDays) or kind_of(data, reading) != "book":
        return []
    books = [book for book in read_books(data, reading) if book.messages is not None]
    return list(map(lobster_tables, books)) if len({book.name for book in books}) == 1 else []
