"""Say what data holds, and every choice that reading it makes."""

from typing import Any

from marketloom.core.errors import DataError
from marketloom.core.hours import DAY, format_clock
from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map
from marketloom.data import Reading, Series, kind_of, read, read_paths, trading_days


def inspect(data: Any, *, reading: Reading | None = None) -> dict[str, Any]:
    """`{"series": [...]}`, with each series' name, rows, span, prices and notes after cleaning.

    `data` is a file, a folder, a data frame, an array or a list of those.
    """
    reading = reading or Reading()
    if kind_of(data, reading) == "paths":
        paths = read_paths(data, reading)
        return {"series": [_describe_channel(paths, name) for name in paths.channels]}
    return {"series": parallel_map(lambda series: _describe(series, reading), read(data, reading))}


def _describe(series: Series, reading: Reading) -> dict[str, Any]:
    notes, summary = series.notes, None
    if series.intraday:
        try:
            days = trading_days(series, reading)
        except DataError as error:
            notes = (*notes, f"no trading days: {error}")
        else:
            notes = days.notes
            summary = {
                "count": len(days),
                "returns": len(days[:1].paths.times) - 1,
                "open": format_clock(days.hours.open),
                "close": format_clock(days.hours.close),
                "breaks": [list(map(format_clock, pause)) for pause in days.hours.breaks],
                "window": list(map(format_clock, days.window)),
                "bar_seconds": days.bar_seconds,
                "tick": days.tick,
            }
    elif series.prices.min() == series.prices.max():
        notes = (*notes, "prices are flat")
    volume = series.columns.get("volume")
    interval = series.interval if series.clock != "steps" else None
    return {
        "name": series.name,
        "kind": series.kind,
        "rows": len(series) + series.merged,
        "start": series.stamp_text(0),
        "end": series.stamp_text(-1),
        "first_price": float(series.prices[0]),
        "last_price": float(series.prices[-1]),
        "total_volume": None if volume is None else float(volume.sum()),
        "bar_seconds": interval and (interval if series.intraday else round(interval / DAY) * DAY),
        "channels": list(series.columns),
        "trading_days": summary,
        "dropped": dict(series.dropped),
        "sources": list(series.sources),
        "notes": list(notes),
    }


def _describe_channel(paths: Paths, name: str) -> dict[str, Any]:
    values = paths.channel(name)
    times = paths.times if paths.dates is None else paths.stamps().astype("M8[s]")
    return {
        "name": name,
        "kind": "paths",
        "rows": values.size,
        "start": str(times.min()).replace("T", " "),
        "end": str(times.max()).replace("T", " "),
        "first_price": float(values[0, 0]),
        "last_price": float(values[-1, -1]),
        "channels": [name],
        "notes": [f"{len(paths):,} ready-made paths of {values.shape[1]:,} points"],
    }
