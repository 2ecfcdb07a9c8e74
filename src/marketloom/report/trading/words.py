"""A backtest's figures and findings as text, for the terminal and the page alike."""

from marketloom.core.words import count_of, number
from marketloom.report.layout.page import Saved, Table

COMPLETE = 0.995
"""The fill rate at which an order counts as filled."""
_MOST_OF_THE_VOLUME = 0.5

# A figure's key, label and unit.
_OF_AN_ORDER = (
    ("shortfall_bp", "Shortfall", "bp"),
    ("shortfall", "\N{EM SPACE}in currency", ""),
    ("replay_shortfall_bp", "\N{EM SPACE}as a replay would claim", "bp"),
    ("raw_shortfall_bp", "\N{EM SPACE}with the price's luck left in", "bp"),
    ("vwap_slippage_bp", "Slippage against VWAP", "bp"),
    ("fees_bp", "Fees", "bp"),
    ("fill_rate", "Filled", "%"),
)
_OF_A_DEALER = (
    ("profit", "Profit a day", ""),
    ("fees", "Fees a day", ""),
    ("volume", "Shares traded", ""),
    ("peak_inventory", "Largest inventory", ""),
    ("final_inventory", "Inventory at the end", ""),
)
_OF_BOTH = (
    ("participation", "Share of volume", "%"),
    ("passive_share", "Filled passively", "%"),
    ("peak_impact_bp", "Peak impact", "bp"),
    ("later_impact_bp", "\N{EM SPACE}left at {later}", "bp"),
    ("closing_impact_bp", "\N{EM SPACE}left at the close", "bp"),
)
# A figure that would repeat another is left out, when this time is the close.
_AFTERWARDS = {"later_impact_bp": "later", "closing_impact_bp": "end"}


def estimate(figure: Saved, unit: str = "", *, margin: bool = True) -> str:
    """A mean and half its interval's width."""
    if figure["mean"] is None:
        return number(None)
    scale, places = {"bp": (1, 2), "%": (100, 1), "ratio": (1, 2)}.get(unit, (1, None))
    if places is None:
        places = 0 if abs(figure["mean"]) >= 100 or figure["mean"] == 0 else 2
    text = f"{scale * figure['mean']:z,.{places}f}"
    if margin and figure["low"] is not None:
        half = f"{scale * (figure['high'] - figure['low']) / 2:,.{places}f}"
        text += f" \N{PLUS-MINUS SIGN} {half}" * bool(half.strip("0."))
    return text


def setting(result: Saved) -> str:
    """The market, hours, days and scenario of a backtest or impact study."""
    scenario = ", ".join(f"{name} {number(value)}" for name, value in result["scenario"].items())
    days = f"{count_of(result['days'], 'paired day')} of seed {result['seed']}"
    text = f"{result['symbol']}, {result['start']} to {result['end']}, {days}"
    return f"{text}; scenario: {scenario}" if scenario else text


def order_of(strategy: Saved) -> str:
    quantity = strategy["quantity"]
    return f"{'buy' if quantity > 0 else 'sell'} {abs(quantity):,.12g}" if quantity else "none"


def figure_table(result: Saved) -> Table:
    """A row for each figure, with a column for each strategy."""
    strategies = result["strategies"]
    has_order = [bool(strategy["quantity"]) for strategy in strategies]
    figures = _OF_AN_ORDER * any(has_order) + _OF_A_DEALER * (not all(has_order)) + _OF_BOTH
    rows = [["Order", *map(order_of, strategies)]]
    for key, label, unit in figures:
        if key in _AFTERWARDS and result[_AFTERWARDS[key]] == result["close"]:
            continue
        name = label.format(later=result["later"]) + f", {unit}" * bool(unit)
        rows.append([name, *(estimate(strategy[key], unit) for strategy in strategies)])
    if any(has_order):
        rows.append(["Risk of one day, bp", *(number(s["risk_bp"]) for s in strategies)])
    caption = "Means over days, with 95% intervals. Risk is the standard deviation of shortfall."
    return Table(["", *(strategy["name"] for strategy in strategies)], rows, caption)


def findings(result: Saved) -> list[str]:
    """Comparisons, and whatever a reader must know before trusting the table."""
    first, *others = result["strategies"]
    lines = []
    for other in others:
        gap = other["shortfall_over_first_bp"]
        if gap["low"] is None or not (first["quantity"] and other["quantity"]):
            continue
        if gap["low"] <= 0 <= gap["high"]:
            verb, amount = "cannot be told from", f"the gap is {estimate(gap, 'bp')} bp"
        else:
            verb = "costs more than" if gap["mean"] > 0 else "costs less than"
            amount = f"by {estimate({**gap, 'mean': abs(gap['mean'])}, 'bp')} bp"
        lines.append(f"{other['name']} {verb} {first['name']} on the same days: {amount}.")
    return lines + cautions(result)


def cautions(result: Saved) -> list[str]:
    lines = []
    for strategy in result["strategies"]:
        name, filled = strategy["name"], strategy["fill_rate"]["mean"]
        if not COMPLETE <= filled <= 2 - COMPLETE:
            charge = estimate(strategy["unfilled_charge_bp"], "bp", margin=False)
            lines.append(
                f"{name} filled {filled:.1%} of its order. The difference is charged as one market "
                f"order at the end, which adds {charge} bp to its shortfall and has no impact."
            )
        if strategy["participation"]["mean"] > _MOST_OF_THE_VOLUME:
            lines.append(f"{name} is most of the volume, far beyond what real impact data covers.")
        lines += [
            f"{name} had {count_of(count, 'order')} rejected: {reason}."
            for reason, count in strategy["rejections"].items()
        ]
    return lines


def backtest_summary(result: Saved) -> str:
    notes = ["Means with 95% intervals. Positive basis points are a cost."]
    if result["luck_removed"] and any(s["quantity"] for s in result["strategies"]):
        notes.append("Shortfall is net of the price's luck, as the days without the order show it.")
    if result["together"]:
        notes.append("All traded at once, so impact is their joint impact.")
    table = figure_table(result).lines()
    return "\n".join([setting(result), "", *table, "", *findings(result), *notes])
