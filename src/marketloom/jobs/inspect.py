"""Say what data holds, and every choice that reading it makes."""

from typing import Any

from marketloom.core.errors import DataError
from marketloom.core.hours import DAY, format_clock
from marketloom.core.notebook import table_html
from marketloom.core.paths import Paths
from marketloom.core.threads import parallel_map
from marketloom.core.words import printable, shared_notes
from marketloom.data import Reading, Series, kind_of, read, read_paths, trading_days

_SHOWN = ("name", "kind", "rows", "start", "end", "first_price", "last_price")


class Inspection(dict[str, list[dict[str, Any]]]):
    """What `inspect --json` prints. It shows as text in a terminal and as a table in a notebook."""

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self["series"]))

    def _repr_html_(self) -> str:
        found = self["series"]
        columns = {key.replace("_", " "): [series[key] for series in found] for key in _SHOWN}
        days = [series.get("trading_days") for series in found]
        if any(days):
            columns["whole days"] = [summary["count"] if summary else "" for summary in days]
        notes = shared_notes((series["name"], series["notes"]) for series in found)
        return table_html(f"{len(found):,} series", columns, notes=notes)


def inspect(data: Any, *, reading: Reading | None = None) -> Inspection:
    """`{"series": [...]}`, with each series' name, rows, span, prices and notes after cleaning.

    `data` is a file, a folder, a data frame, an array or a list of those.
    """
    reading = reading or Reading()
    if kind_of(data, reading) == "paths":
        paths = read_paths(data, reading)
        return Inspection(series=[_describe_channel(paths, name) for name in paths.channels])
    found = read(data, reading)
    return Inspection(series=parallel_map(lambda series: _describe(series, reading), found))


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


def _as_text(series: dict[str, Any]) -> str:
    every = f" every {series['bar_seconds']:g} s" if series.get("bar_seconds") else ""
    lines = [
        f"{series['name']}: {series['rows']:,} rows of {series['kind']}{every}",
        f"  from      {series['start']}  {series['first_price']:.10g}",
        f"  to        {series['end']}  {series['last_price']:.10g}",
        f"  channels  {', '.join(series['channels'])}",
    ]
    if days := series.get("trading_days"):
        lines.append(f"  days      {days['count']:,}, of {days['returns']:,} returns each")
    lines += [f"  - {note}" for note in series["notes"]]
    return "\n".join(map(printable, lines))
