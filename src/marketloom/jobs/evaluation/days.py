"""Evaluate trading days, and their orders where both sides have them."""

from typing import Any

import numpy as np

from marketloom.core.days import TradingDays, built_like
from marketloom.core.model import Model, check_sample
from marketloom.core.paths import Paths
from marketloom.core.progress import progress
from marketloom.data import Reading, kind_of, read_books, trading_days
from marketloom.realism import compare_days, compare_orders, lobster_tables

_DAYS, _FEWEST_DAYS, _USUAL_BARS = 512, 64, 2_000_000
_CHUNK = 32
_TAPES = 4


def evaluate_days(
    source: Any, against: Any, reading: Reading, n: int | None, seed: int
) -> dict[str, Any]:
    """`source` is a model, or simulated days as anything that `trading_days` takes."""
    simulated: Any
    if not isinstance(source, Model | Paths | TradingDays):
        # What describes the real files' layout does not apply to the simulated ones.
        session = ("zone", "hours", "window", "bar_seconds", "raw")
        shared = Reading(**{name: getattr(reading, name) for name in session})
        simulated = trading_days(source, shared, need_volume=False)
    else:
        simulated = source
    real = against
    if not isinstance(against, Paths | TradingDays):
        real = trading_days(against, reading, need_volume=False)
        if isinstance(simulated, TradingDays) and simulated.bar_seconds > real.bar_seconds:
            real = trading_days(
                against, reading, bar_seconds=simulated.bar_seconds, need_volume=False
            )
    known = isinstance(real, TradingDays)
    days = real.paths if known else real
    if isinstance(simulated, Model):
        simulated = _drawn(simulated, days, n, seed)
    elif isinstance(simulated, TradingDays):
        simulated = _same_symbols(simulated.session, days)
    comparison = compare_days(days, simulated, tick=real.tick if known else None, seed=seed)
    return {
        "subtitle": (f"{real.symbol}: " if known else "") + comparison["description"],
        "comparison": comparison,
        "orders": _orders(source, against, reading, (days.times[0], days.times[-1]), seed),
        "notes": real.notes if known else (),
    }


def _drawn(model: Any, real: Paths, n: int | None, seed: int) -> Paths:
    n = n or int(np.clip(_USUAL_BARS // len(real.times), _FEWEST_DAYS, _DAYS))
    check_sample(n, seed, 0, 10 * real.values[0].size)
    if hasattr(model, "tape"):
        # A market's bar length is only how it reports; its days are the same.
        model = model.changed({"exchange.bar_seconds": round(np.diff(real.times).min())})
    parts = []
    with progress("Simulating days", n) as advance:
        for start in range(0, n, _CHUNK):
            part = model.sample(min(_CHUNK, n - start), seed=seed, start=start)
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


def _tapes(data: Any, reading: Reading) -> list[tuple[Any, Any]]:
    """The days of one symbol that have messages. Several symbols' orders do not pool."""
    if isinstance(data, TradingDays) or kind_of(data, reading) != "book":
        return []
    books = [book for book in read_books(data, reading) if book.messages is not None]
    return list(map(lobster_tables, books)) if len({book.name for book in books}) == 1 else []
