"""Order-level facts, real against simulated.

Often there is only one real day, so each day is cut into stretches of equal time. Measures and
curves are means over stretches, and the yardstick is how far stretches, or days, differ.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from marketloom.core.errors import DataError
from marketloom.core.words import count_of
from marketloom.realism.days.facts import BP
from marketloom.realism.orders.flow import OrderFlow, Tape, level_count, order_flow, two_sided
from marketloom.realism.statistics import curves, series
from marketloom.realism.statistics.curves import Curve
from marketloom.realism.verdict import side_by_side

_STRETCHES = 12
_DAYS_FOR_BLOCKS = 4
_TOLERANCE, _YARDSTICKS = 0.25, 1.5
_LAGS = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50])
_SPREADS = np.geomspace(0.1, 200, 45)
_SIZES = np.geomspace(1, 1e4, 41)
_SECONDS = np.geomspace(1e-6, 1e3, 37)


def compare_orders(
    real: Sequence[Tape],
    simulated: Sequence[Tape],
    *,
    window: tuple[float, float] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Spread, depth, sizes, arrivals, cancellations, order signs and price response.

    Args:
        real, simulated: a (messages, book) pair of tables for each day, in LOBSTER's column order.
        window: the seconds after midnight to compare; by default, all that the real days cover.
    """
    if not real or not simulated:
        raise DataError("order-level facts need a day of messages on each side")
    levels = min(level_count(book) for _, book in (*real, *simulated))
    flows = {
        side: [order_flow(messages, book, levels) for messages, book in tapes]
        for side, tapes in (("real", real), ("simulated", simulated))
    }
    times = [flow.book.time for flow in flows["real"]]
    window = window or (max(time[0] for time in times), min(time[-1] for time in times))
    spans = list(pairwise(np.linspace(*window, _STRETCHES + 1)))
    facts, drawn = {}, {}
    for side, days in flows.items():
        stretches = [_stretch(flow, *span) for flow in days for span in spans]
        names, shapes = stretches[0]
        facts[side] = _filled([list(found.values()) for found, _ in stretches])
        drawn[side] = [
            curve._replace(rows=_filled([own[i].rows for _, own in stretches]))
            for i, curve in enumerate(shapes)
        ]
    block = np.arange(len(facts["real"])) // (_STRETCHES if len(real) >= _DAYS_FOR_BLOCKS else 1)
    measures = curves.pooled_measures(
        lambda rows: dict(zip(names, rows.mean(axis=0), strict=True)), facts, block, seed
    )
    limits = [f"Only messages that touch the first {count_of(levels, 'level')} are counted."]
    if len(real) < _DAYS_FOR_BLOCKS:
        limits.append(
            f"{count_of(len(real), 'real day')} cannot show how these facts change from day to "
            "day: the yardstick compares times of day, and another day may lie well outside it."
        )
    return {
        "counts": {side: len(days) for side, days in flows.items()},
        "measures": measures,
        "curves": curves.overlay(drawn, block),
        "wrong": [_sentence(row) for row in measures if _is_off(row)],
        "limits": limits,
    }


def _stretch(
    flow: OrderFlow, start: float, end: float
) -> tuple[dict[tuple[str, str], float], list[Curve]]:
    """Facts and curves, which are NaN where the stretch has nothing to measure."""
    held = np.diff(flow.book.time.clip(start, end), append=end)
    rows = np.flatnonzero((held > 0) & two_sided(flow.book.value))
    book, held = flow.book.value[rows], held[rows]
    ask, bid = book[:, 0, 0], book[:, 0, 2]
    spread = 2 * BP * (ask - bid) / (ask + bid)
    depth = _mean((book[:, :, 1] + book[:, :, 3]) / 2, held)
    gaps, orders, lifetimes, trades = (events.between(start, end) for events in flow[1:])
    sign, size, mid = trades.T
    signs = series.standardised(sign) if len(sign) else sign
    memory = np.array([_mean(signs[:-lag] * signs[lag:]) for lag in _LAGS])
    response = np.array([BP * _mean(sign[:-lag] * (mid[lag:] - mid[:-lag])) for lag in _LAGS])
    minutes = (end - start) / 60
    facts = {
        ("Spread", "bp"): _mean(spread, held),
        ("Depth at the touch", "shares"): depth[0],
        ("Depth in all levels", "shares a side"): depth.sum(),
        ("Limit orders", "a minute"): len(orders) / minutes,
        ("Trades", "a minute"): len(trades) / minutes,
        ("Mean limit order size", "shares"): _mean(orders),
        ("Mean trade size", "shares"): _mean(size),
        ("Median time between messages", "ms"): 1e3 * _median(gaps),
        ("Median time to cancel", "s"): _median(lifetimes),
        ("Order-sign autocorrelation, lag 1", "correlation"): memory[0],
        ("Order-sign autocorrelation, lags 10-20", "correlation"): memory[
            (_LAGS >= 10) & (_LAGS <= 20)
        ].mean(),
        ("Price response after 10 trades", "bp"): response[_LAGS == 10].item(),
    }

    def below(
        title: str, unit: str, x: np.ndarray, values: np.ndarray, by: np.ndarray | None = None
    ) -> Curve:
        share = "share of time at or below" if by is not None else "share at or below"
        return Curve(title, unit, share, x, _mean(values[:, None] <= x, by), ("log_x",))

    lagged = ("log_x", "zero")
    return facts, [
        below("Spread", "spread (bp)", _SPREADS, spread, held),
        Curve("Depth profile", "level", "shares", np.arange(1, len(depth) + 1), depth, ("zero",)),
        below("Limit order sizes", "shares", _SIZES, orders),
        below("Trade sizes", "shares", _SIZES, size),
        below("Time between messages", "seconds", _SECONDS, gaps),
        below("Time to cancel", "seconds", _SECONDS, lifetimes),
        Curve("Order-sign autocorrelation", "lag (trades)", "correlation", _LAGS, memory, lagged),
        Curve(
            "Price response", "trades later", "signed move of the mid (bp)", _LAGS, response, lagged
        ),
    ]


def _mean(values: np.ndarray, weights: np.ndarray | None = None) -> Any:
    if not len(values):
        return np.full(values.shape[1:], np.nan)
    return np.average(values, axis=0, weights=weights)


def _median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else np.nan


def _filled(rows: list[Any]) -> np.ndarray:
    """A stretch with nothing to measure counts as the mean of the others."""
    return series.filled(np.array(rows), axis=0, otherwise=np.nan)


def _is_off(row: dict[str, Any]) -> bool:
    real, simulated = row["values"]["real"], row["values"]["simulated"]
    return abs(simulated - real) > max(_TOLERANCE * abs(real), _YARDSTICKS * row["yardstick"])


def _sentence(row: dict[str, Any]) -> str:
    values, unit = row["values"], row["unit"]
    fault = "high" if values["simulated"] > values["real"] else "low"
    return f"{row['name']} ({unit}) is too {fault}: {side_by_side(values, unit)}."
