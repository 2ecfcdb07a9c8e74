"""Cut intraday series into trading days of regular bars."""

from dataclasses import replace
from typing import Any

import numpy as np

from marketloom.core.days import TradingDays, prices
from marketloom.core.errors import DataError, SettingError
from marketloom.core.hours import DAY, Hours, format_clock
from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map
from marketloom.core.words import listed, shared_notes
from marketloom.data.clocks.session import find_session, hours_text
from marketloom.data.cutting.bars import day_bars
from marketloom.data.cutting.tick import infer_tick
from marketloom.data.options import Reading
from marketloom.data.readers import read
from marketloom.data.series import Series


def trading_days(
    data: Any,
    reading: Reading | None = None,
    *,
    window: tuple[float, float] | str | None = None,
    bar_seconds: float | None = None,
    need_volume: bool = True,
) -> TradingDays:
    """The whole trading days in `data`, which is anything that `read` takes or returns.

    Symbols pool. `window` and `bar_seconds` apply where `reading` does not give them. Bars keep
    their own length; ticks, quotes and books become minute bars. Quotes never need volume.
    """
    if isinstance(data, TradingDays):
        return data
    reading = reading or Reading()
    reading = replace(
        reading, window=reading.window or window, bar_seconds=reading.bar_seconds or bar_seconds
    )
    found = read(data, reading)
    for series in found:
        _check(series, need_volume)
    seconds = _bar_seconds(found, reading)
    sessions = parallel_map(lambda series: find_session(series, reading, seconds), found)
    hours = sessions[0].hours
    for series, session in zip(found, sessions, strict=True):
        if session.hours != hours:
            raise DataError(
                f"{found[0].name} trades {hours_text(hours)} but {series.name} "
                f"{hours_text(session.hours)}; choose with --symbol, or give --hours"
            )
    if hours.seconds < 3 * seconds:
        raise DataError(
            f"{found[0].name} trades only {hours_text(hours)}, under three bars of {seconds:g} s; "
            "give more data, or shorter bars with --bar-seconds"
        )
    built = parallel_map(
        lambda pair: day_bars(*pair, seconds, reading.raw), zip(found, sessions, strict=True)
    )
    notes = shared_notes(
        (series.name, (*series.notes, *session.notes, *changes))
        for series, session, (_, changes) in zip(found, sessions, built, strict=True)
    )
    days = _pooled([days for days, _ in built])
    if not len(days):
        raise DataError(f"{found[0].name} has no whole trading day: {built[0][1][-1]}")
    span = _window(hours, seconds, reading)
    ticks = [reading.tick] if reading.tick else parallel_map(_tick, found)
    tick = sorted(ticks)[(len(ticks) - 1) // 2]
    result = TradingDays(
        session=days.select([name for name in days.channels if name != "open"]),
        opens=days.channel("open").copy() if "open" in days.channels else None,
        window=span,
        symbol=listed(list(dict.fromkeys(series.name for series in found)), 3),
        tick=tick,
        hours=hours,
        bar_seconds=seconds,
        notes=(
            *notes,
            f"window {format_clock(span[0])}-{format_clock(span[1])} (--window)",
            f"tick {tick:g} (--tick)",
        ),
    )
    if not np.ptp(prices(result.paths), axis=1).any():
        raise DataError(f"the prices of {result.symbol} are flat: there are no returns to learn")
    return result


def _check(series: Series, need_volume: bool) -> None:
    source = listed(series.sources, 2)
    if not series.intraday:
        raise DataError(
            f"{source}: trading days need bars, ticks or quotes within the day, and this has "
            f"{'no dates' if series.clock == 'steps' else 'one row a day or fewer'}; "
            "use `marketloom fit` for such a series"
        )
    if need_volume and not {"volume", "mid"} & series.columns.keys():
        raise DataError(
            f"{source}: no volume column with trades in it; name it with --column volume=NAME, "
            "or use `marketloom fit` for prices alone"
        )
    if series.prices.min() <= 0:
        raise DataError(f"{source}: prices reach {series.prices.min():g}; they must be above zero")
    if not np.ptp(series.prices):
        raise DataError(
            f"{source}: prices are flat at {series.prices[0]:g}; nothing can be learned"
        )


def _bar_seconds(found: list[Series], reading: Reading) -> float:
    longest = max(series.interval or 60 for series in found)
    seconds = float(reading.bar_seconds or max(1, longest))
    for series in found:
        given = series.interval or series.merged_seconds
        if given and round(seconds * 1e6) % round(given * 1e6):
            raise (SettingError if reading.bar_seconds else DataError)(
                f"{series.name} has bars of {given:g} s, which do not add up to "
                f"{seconds:g} s; give --bar-seconds a multiple"
            )
    return seconds


def _pooled(parts: list[Paths]) -> Paths:
    if len(parts) == 1:
        return parts[0]
    shared = [name for name in parts[0].channels if all(name in p.channels for p in parts)]
    if not {"close", "mid"} & set(shared):
        raise DataError("some series are trades and others quotes; choose with --symbol")
    days = Paths.concatenate([part.select(shared) for part in parts])
    return days[np.argsort(np.asarray(days.dates), kind="stable")]


def _window(hours: Hours, seconds: float, reading: Reading) -> tuple[float, float]:
    """By default the session less its first 30 and last 2 minutes, where auctions distort it."""
    ends = hours.bar_ends(seconds)
    given = reading.given_window()
    start, end = given or (hours.open + 1800, hours.close - 120)
    if start > hours.close:
        start, end = start - DAY, end - DAY
    inside = ends[(ends >= start) & (ends <= end)]
    if given and len(inside) < 3:
        raise SettingError(
            f"--window holds under three bars of the trading hours, {hours_text(hours)}"
        )
    if not given and (hours.seconds == DAY or hours.seconds < 7200 or len(inside) < 3):
        inside = ends
    return float(inside[0]), float(inside[-1])


def _tick(series: Series) -> float:
    columns = {name: values[-500_000:] for name, values in series.columns.items()}
    if "spread" in columns:
        half = columns["spread"] / 2
        quotes = np.concatenate([columns["mid"] + half, columns["mid"] - half])
        if (quotes > 0).any() and not series.simulated:
            return infer_tick(quotes[quotes > 0])
    return infer_tick(columns[series.price_channel])
