"""Drop rows that lack a time or a price, and sort the rest."""

from dataclasses import replace

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.words import listed
from marketloom.data.clocks.zones import HOUR, STAMP_ZONES, from_zone
from marketloom.data.series import NO_STAMP, Series


def without_blanks(series: Series) -> Series:
    """The rows that have a time and a price."""
    if series.kind == "bars" and "close" not in series.columns:
        series = replace(series, kind="quotes")
    if series.simulated and {"close", "mid"} <= series.columns.keys():
        close, mid = series.columns["close"], series.columns["mid"]
        np.copyto(close, mid, where=np.isnan(close))
    series = series.without(series.stamps == NO_STAMP, "no readable time")
    return series.without(np.isnan(series.prices), "no price")


def in_time_order(series: Series) -> Series:
    """The rows sorted, with one bar to a stamp."""
    stamps = series.stamps
    if (stamps[1:] > stamps[:-1]).all():
        return series
    backwards = np.count_nonzero(stamps[1:] < stamps[:-1])
    if backwards > np.count_nonzero(stamps[1:] > stamps[:-1]):
        series = series.take(slice(None, None, -1)).noted("rows were newest first")
    elif backwards:
        series = series.noted("rows were out of order")
    if (series.stamps[1:] < series.stamps[:-1]).any():
        _refuse_twelve_hour_clock(series)
        _refuse_repeated_hour(series)
        series = series.take(np.argsort(series.stamps, kind="stable"))
    if series.kind != "bars":
        return series
    repeated = np.append(series.stamps[1:] == series.stamps[:-1], False)
    rows = np.flatnonzero(repeated)
    differing = rows[~np.isclose(series.prices[rows], series.prices[rows + 1], rtol=1e-6, atol=0)]
    if len(differing) > max(2, len(series) / 5):
        raise DataError(
            f"{listed(series.sources)}: {len(differing):,} rows share a time, such as "
            f"{series.stamp_text(differing[0])}, but not a price; name the column that tells them "
            "apart with --column symbol=NAME or --column time=NAME"
            + "; for ready-made paths, call the columns path and step"
            * (series.clock == "steps")
        )
    if len(differing):
        series = series.noted(f"{len(differing):,} repeated times differ in price; kept the last")
    return series.without(repeated, "repeated time")


def _refuse_twelve_hour_clock(series: Series) -> None:
    """Sorting such rows would put each afternoon before its morning."""
    date, hour = np.divmod(series.stamps // HOUR, 24)
    noons = np.flatnonzero((hour[:-1] == 12) & (hour[1:] == 1) & (date[:-1] == date[1:]))
    if len(noons) and hour.min() >= 1 and hour.max() <= 12:
        raise DataError(
            f"{listed(series.sources)}: {series.stamp_text(noons[0] + 1)} follows "
            f"{series.stamp_text(noons[0])}, like a 12-hour clock without AM and PM; "
            "save the times with those, or on a 24-hour clock"
        )


def _refuse_repeated_hour(series: Series) -> None:
    """Sorting stamps that turn back as summer time ends would mix two hours."""
    back = series.stamps[:-1] - series.stamps[1:]
    turns = np.flatnonzero((back >= HOUR // 2) & (back < HOUR)) + 1
    for zone in STAMP_ZONES if series.clock == "naive" and len(turns) else ():
        summer, winter = (from_zone(series.stamps[turns], zone, flag) for flag in (True, False))
        if (summer != winter).any():
            raise DataError(
                f"{listed(series.sources)}: the hour from "
                f"{series.stamp_text(turns[summer != winter][0])} comes twice, as when summer time "
                f"ends; pass the zone of the stamps, such as --stamp-zone {zone}"
            )
