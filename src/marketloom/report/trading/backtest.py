"""The page of `backtest`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from marketloom.report.layout.charts import MUTED, OTHERS, REAL, SIMULATED, Chart, chart
from marketloom.report.layout.page import Bullets, Page, Section, Table, Tile, Verdict
from marketloom.report.realism.curves import clock_axis, floats
from marketloom.report.trading.words import (
    Saved,
    cautions,
    estimate,
    figure_rows,
    findings,
    order_of,
    setting,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METHOD = (
    "Each day is run with and without the strategy on the same random draws. Impact is the gap "
    "between the two mids, signed so that positive is against the order.",
    "Shortfall is the price paid, fees included, against the mid at the start. What is left at the "
    "end is charged as one market order against the visible book, as is any inventory.",
    "Most of one day's shortfall is the luck of the price. The day without the strategy shows that "
    "luck, which is subtracted at the pace that the strategy usually trades. This narrows the "
    "interval and leaves the expected value alone. With a given fundamental nothing is subtracted.",
    "The replay prices the same fills in the day without the strategy, whose book never reacts.",
    "Peak impact is read at the end of the order, unless half of the days show it clearly higher "
    "at another time; it is then read at that time on the other half.",
    "Intervals cover the randomness of days, not the gap between this market and the real one.",
)


def backtest_page(result: Saved) -> Page:
    header, *rows = figure_rows(result)
    rows = [[row[0].replace("  ", "\N{EM SPACE}"), *row[1:]] for row in rows]
    caption = "Means over days, with 95% intervals. Risk is the standard deviation of shortfall."
    strategies, charts = result["strategies"], []
    if ordering := [strategy for strategy in strategies if strategy["quantity"]]:
        charts += [_claims(ordering), _spread(ordering, "raw_shortfall_bp", "shortfall, bp")]
    if dealing := [strategy for strategy in strategies if not strategy["quantity"]]:
        charts += [_spread(dealing, "profit", "profit")]
        charts += [_spread(dealing, "final_inventory", "inventory at the end, shares")]
    impact = {strategy["name"]: strategy["impact_path_bp"] for strategy in strategies}
    sections = [
        Section("Figures", [Table(header, rows, caption), *charts]),
        Section("Through the day", [impact_chart(result, impact), _positions(result)]),
        Section("How this is measured", [Bullets(_METHOD)]),
    ]
    return Page("Backtest", setting(result), _verdict(result), sections)


def impact_chart(result: Saved, paths: dict[str, Saved]) -> Chart:
    """Mean impact through the day, with the time of trading shaded."""

    def draw(axes: Axes) -> None:
        axes.axvspan(*result["trading_times"], color=MUTED, alpha=0.13, linewidth=0)
        _bands(axes, result["impact_times"], paths)

    caption = "The mid less the same day's mid without the order, with 95% intervals of the mean."
    title = "Impact during and after trading"
    return chart(title, draw, y="bp against the order", caption=caption, wide=True, height=3.6)


def _verdict(result: Saved) -> Verdict:
    first = result["strategies"][0]
    if first["quantity"]:
        headline = (
            f"To {order_of(first)} shares with {first['name']} costs "
            f"{estimate(first['shortfall_bp'], 'bp')} bp. "
            f"A replay would claim {estimate(first['replay_shortfall_bp'], 'bp', margin=False)} bp."
        )
        tiles = [
            ("Shortfall, bp", "shortfall_bp", "bp"),
            ("Peak impact, bp", "peak_impact_bp", "bp"),
            ("Against VWAP, bp", "vwap_slippage_bp", "bp"),
            ("Filled, %", "fill_rate", "%"),
        ]
    else:
        headline = (
            f"The profit of {first['name']} is {estimate(first['profit'])} a day, after fees."
        )
        tiles = [
            ("Profit a day", "profit", ""),
            ("Shares traded", "volume", ""),
            ("Largest inventory", "peak_inventory", ""),
        ]
    return Verdict(
        headline,
        "warn" if cautions(result) else "plain",
        points=findings(result),
        lead=["All traded at once, so impact is their joint impact."] * result["together"],
        tiles=[Tile(label, estimate(first[key], unit)) for label, key, unit in tiles],
    )


def _colours() -> Iterator[str]:
    return cycle((SIMULATED, *OTHERS, REAL))


def _bands(axes: Axes, times: Any, paths: dict[str, Saved]) -> None:
    for (name, path), colour in zip(paths.items(), _colours(), strict=False):
        axes.plot(times, floats(path["mean"]), color=colour, label=f" {name}")
        low, high = floats(path["low"]), floats(path["high"])
        axes.fill_between(times, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.axhline(0, color=MUTED, linewidth=0.8)
    clock_axis(axes)


def _positions(result: Saved) -> Chart:
    def draw(axes: Axes) -> None:
        paths = {strategy["name"]: strategy["position_path"] for strategy in result["strategies"]}
        _bands(axes, result["position_times"], paths)
        axes.yaxis.set_major_formatter("{x:,.10g}")

    caption = "The mean position, and the range that holds nine days in ten."
    return chart("Position", draw, y="shares", caption=caption, wide=True)


def _claims(strategies: list[Saved]) -> Chart:
    def draw(axes: Axes) -> None:
        places = np.arange(len(strategies))
        for key, label, colour, shift in (
            ("shortfall_bp", "reacting market", SIMULATED, -0.2),
            ("replay_shortfall_bp", "replay", MUTED, 0.2),
        ):
            mean, high = (floats([s[key][part] for s in strategies]) for part in ("mean", "high"))
            axes.barh(places + shift, mean, 0.38, xerr=high - mean, color=colour, label=label)
        axes.set_yticks(places, [strategy["name"] for strategy in strategies])
        axes.set_ylim(len(places) - 0.4, -0.6 - 0.25 * len(places))

    return chart("Shortfall, and what a replay would claim", draw, x="bp")


def _spread(strategies: list[Saved], key: str, label: str) -> Chart:
    def draw(axes: Axes) -> None:
        for strategy, colour in zip(strategies, _colours(), strict=False):
            axes.ecdf(strategy["daily"][key], color=colour, label=f" {strategy['name']}")

    return chart(f"Single days: {label}", draw, x=label, y="share of days below")
