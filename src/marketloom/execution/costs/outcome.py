"""What one trader's day cost, and how it moved the price. Positive is a cost, to buy or to sell.

Shortfall is what was paid, fees included, less the order's value at the arrival mid (Perold 1988).
Whatever is left at the end is charged as one market order against the visible book, which is
taken to go on by a square-root law, so that leaving an order undone never flatters a strategy.

The replay prices the same fills in the day without the trader: an order that took liquidity
sweeps that day's book, and one that rested keeps its distance from that day's mid.
"""

from typing import Any

import numpy as np

from marketloom.execution.costs.replay import Replay
from marketloom.execution.trading.blotter import own_trades
from marketloom.execution.window import STEPS, Window

Outcome = dict[str, Any]


def measure(traded: Replay, control: Replay, account: int, lots: int, window: Window) -> Outcome:
    """The figures of one account on the day that both engines have just run."""
    day, grid = traded.day, window.grid
    exchange = day.market.settings.exchange
    first, last = np.searchsorted(day.trades["time"], [window.start, window.end])
    market = day.trades[first:last]
    fills = own_trades(day, market, account)
    passive = day.orders["owner"][fills["maker"]] == account
    sizes = fills["size"] * np.where(passive, -fills["side"], fills["side"])
    positions = np.r_[0, sizes.cumsum()]
    left, prices = lots - int(positions[-1]), fills["price"].astype(float)

    # One question for each point of the grid, resting fill and taking order, and one for the rest.
    starts = np.flatnonzero(np.diff(fills["taker"][~passive], prepend=0))
    swept = np.add.reduceat(sizes[~passive], starts)
    rested_at = day.orders["arrived"][fills["maker"][passive]]
    times = np.concatenate([grid, rested_at, fills["time"][~passive][starts], [window.end]])
    asked = np.concatenate([np.zeros(len(grid) + len(rested_at), np.int64), swept, [left]])
    (mids, sweeps), (control_mids, control_sweeps) = (
        replay.prices(times, asked) for replay in (traded, control)
    )
    resting, taking = slice(len(grid), len(grid) + len(rested_at)), slice(-1 - len(swept), None)
    shifted = prices[passive] - (mids - control_mids)[resting]
    replayed = shifted @ sizes[passive] + control_sweeps[taking] @ asked[taking]

    arrival, side = control_mids[0], -1 if lots < 0 else 1
    fees = exchange.fee_rate(passive) @ (fills["size"] * prices)
    last_fee = exchange.fee_rate(passive=False) * abs(left) * sweeps[-1]
    charges = fees + last_fee - lots * arrival
    cost = prices @ sizes + left * sweeps[-1] + charges
    # Without an order there is nothing to divide by, unless nothing was traded either.
    in_bp = 1e4 / abs(lots) / arrival if lots else np.nan if len(fills) else 0.0
    done, volume = abs(int(positions[-1])), int(market["size"].sum())
    vwap = np.einsum("i,i", market["size"], market["price"], dtype=float) / max(volume, 1)
    slippage = (prices - vwap) @ sizes / done / vwap * 1e4 if lots and done else 0.0 * in_bp
    money = exchange.tick * exchange.lot
    return {
        "raw_shortfall_bp": cost * in_bp,
        "order_value": abs(lots) * arrival * money,
        "raw_replay_bp": (replayed + charges) * in_bp,
        "unfilled_charge_bp": (left * (sweeps[-1] - mids[-1]) + last_fee) * in_bp,
        "vwap_slippage_bp": np.nan if lots and not done else slippage,
        "fill_rate": positions[-1] / lots if lots else 1.0,
        "fees": fees * money,
        "fees_bp": fees * in_bp,
        "profit": -cost * money,
        "volume": fills["size"].sum() * exchange.lot,
        "participation": fills["size"].sum() / max(volume, 1),
        "passive_share": fills["size"][passive].sum() / max(fills["size"].sum(), 1),
        "final_inventory": positions[-1] * exchange.lot,
        "peak_inventory": np.abs(positions).max() * exchange.lot,
        "impact": side * 1e4 * np.log(mids[: len(grid)] / control_mids[: len(grid)]),
        "held": _mean_positions(fills["time"], sizes, positions, grid[: STEPS + 1]),
        "control_mids": control_mids[: STEPS + 1],
    }


def _mean_positions(
    times: np.ndarray, sizes: np.ndarray, positions: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    """The position in lots, averaged over each step."""
    times, edges = (times - edges[0]).astype(float), (edges - edges[0]).astype(float)
    before = np.searchsorted(times, edges)
    integral = positions[before] * edges - np.append(0, (sizes * times).cumsum())[before]
    return np.diff(integral) / np.diff(edges)
