"""The page of `backtest`."""

from marketloom.report.layout.page import Block, Bullets, Page, Saved, Section, Tile, Verdict
from marketloom.report.trading.charts import (
    claims_chart,
    impact_chart,
    position_chart,
    single_days_chart,
)
from marketloom.report.trading.words import (
    cautions,
    estimate,
    figure_table,
    findings,
    order_of,
    setting,
)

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
    strategies = result["strategies"]
    figures: list[Block] = [figure_table(result)]
    if ordering := [strategy for strategy in strategies if strategy["quantity"]]:
        figures.append(claims_chart(ordering))
        figures.append(single_days_chart(ordering, "raw_shortfall_bp", "shortfall, bp"))
    if dealing := [strategy for strategy in strategies if not strategy["quantity"]]:
        figures.append(single_days_chart(dealing, "profit", "profit"))
        figures.append(
            single_days_chart(dealing, "final_inventory", "inventory at the end, shares")
        )
    impact = {strategy["name"]: strategy["impact_path_bp"] for strategy in strategies}
    sections = [
        Section("Figures", figures),
        Section("Through the day", [impact_chart(result, impact), position_chart(result)]),
        Section("How this is measured", [Bullets(_METHOD)]),
    ]
    return Page("Backtest", setting(result), _verdict(result), sections)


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
        points={"": findings(result)},
        lead=["All traded at once, so impact is their joint impact."] * result["together"],
        tiles=[Tile(label, estimate(first[key], unit)) for label, key, unit in tiles],
    )
