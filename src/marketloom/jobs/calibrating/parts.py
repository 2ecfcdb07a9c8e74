"""Read the real data, whole or as parts that are calibrated apart."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from marketloom.calibration import FEWEST_DATES
from marketloom.core.days import TradingDays
from marketloom.core.errors import DataError, SettingError
from marketloom.core.output import OWN_FILES
from marketloom.core.paths import Paths
from marketloom.core.progress import log
from marketloom.data import Reading, kind_of, read, read_paths, trading_days

PARTS = ("symbol", "file", "week", "month", "year")


def read_real(data: Any, reading: Reading, for_market: bool) -> TradingDays | Paths:
    """Trading days or, for a model of the user's own, ready-made paths too."""
    if isinstance(data, TradingDays):
        return data
    if not for_market and kind_of(data, reading) == "paths":
        paths = read_paths(data, reading)
        if not np.isfinite(paths.values).all():
            raise DataError("the paths hold NaN or infinity; drop or fill those points")
        return paths
    return data if isinstance(data, Paths) else trading_days(data, reading, need_volume=for_market)


def read_parts(data: Any, reading: Reading, for_market: bool, by: str) -> dict[str, TradingDays]:
    """The days of each symbol, file or period, under a name that is safe for a folder."""
    if by not in PARTS:
        raise SettingError(f"--by must be one of {', '.join(PARTS)}, not {by!r}")

    def days_of(source: Any) -> TradingDays:
        return (
            source
            if isinstance(source, TradingDays)
            else trading_days(source, reading, need_volume=for_market)
        )

    if by == "file":
        found = [(name, days_of(source)) for name, source in _named(data)]
    elif by == "symbol" and not isinstance(data, TradingDays):
        found = [(series.name, days_of(series)) for series in read(data, reading)]
    else:
        days = days_of(data)
        keys = _keys(days.session, by)
        found = [(str(key), days[keys == key]) for key in np.unique(keys)]

    parts: dict[str, TradingDays] = {}
    for name, days in found:
        if days.date_count < FEWEST_DATES:
            log.warning("%s is left out: it has under %d days.", name, FEWEST_DATES)
            continue
        name = re.sub(r"[^\w.=^-]+", "_", name).strip(".") or "_"
        while name.lower() in {"report.html", "result.json", *map(str.lower, parts)}:
            name += "_"
        parts[name] = days
    if len(parts) < 2:
        raise DataError(
            f"--by {by} needs two or more parts of at least {FEWEST_DATES} days, "
            f"and the data has {len(parts)}"
        )
    return parts


def earlier_files(out: str | Path | None) -> list[str]:
    """The files of the parts that an earlier calibration wrote into `out`."""
    try:
        parts = json.loads(Path(out, "result.json").read_bytes())["parts"] if out else ()
        return [f"{part}/{file}" for part in parts for file in OWN_FILES]
    except OSError, ValueError, KeyError, TypeError:
        return []


def differing(parts: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The parameters whose intervals, in the parts' results, share no value."""
    ends: dict[str, list[tuple[float, float]]] = {}
    for part in parts.values():
        for name, interval in part["intervals"].items():
            ends.setdefault(name, []).append(interval)
    return [name for name, own in ends.items() if np.max(own, axis=0)[0] > np.min(own, axis=0)[1]]


def _named(data: Any) -> list[tuple[str, Any]]:
    """Files by their names, or by their folders' too where names repeat; the rest by number."""
    if isinstance(data, Mapping):
        return [(str(name), source) for name, source in data.items()]
    items = list(data) if isinstance(data, list | tuple) else [data]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return [(f"part-{number}", item) for number, item in enumerate(items, 1)]
    files = [Path(item).resolve() for item in items]
    distinct = len({file.stem for file in files}) == len(files)
    return [(f.stem if distinct else f"{f.parent.name}-{f.stem}", f) for f in files]


def _keys(days: Paths, by: str) -> np.ndarray:
    dates = np.asarray(days.dates).astype("M8[D]")
    if by == "symbol":
        return np.asarray(days.labels)
    if by == "week":
        return np.busday_offset(dates, 0, roll="backward", weekmask="Mon")
    return dates.astype("M8[M]" if by == "month" else "M8[Y]")
