import numpy as np
import pytest

from marketloom.execution.costs.replay import Replay
from marketloom.market import PRESETS, Day
from marketloom.market.exchange.records import HIDDEN, SELL
from tests.execution.support import short


def slow_prices(day, size):
    bids, asks = ([level for level in side if level[1]] for side in day.depth(500).tolist())
    last = day.trades["price"][-1] if len(day.trades) else day.market.settings.scales.price
    mid = (bids[0][0] + asks[0][0]) / 2 if bids and asks else last
    own, other = (asks, bids) if size > 0 else (bids, asks)
    if not (size and (own or other)):
        return mid, mid
    prices, shares = np.transpose(own or other)
    behind = np.repeat(np.abs(prices - prices[0]), shares)
    lacking = np.arange(len(behind), abs(size)) + 0.5
    behind = np.r_[behind, (behind[-1] + 1) * np.sqrt(lacking / len(behind))]
    return mid, max((own[0][0] if own else mid) + np.sign(size) * behind[: abs(size)].mean(), 0)


@pytest.mark.parametrize("preset", PRESETS)
def test_replayed_prices_equal_the_live_books(preset):
    day, random = Day(short(preset), guests=1, recording=True), np.random.default_rng(0)
    replay = Replay(day)
    for number in range(2):
        day.open(number, seed=0)
        times = np.r_[
            0, np.geomspace(1e8, 1e11, 30).astype(int), random.integers(day.close, size=40)
        ]
        sizes = random.choice([0, 1, -1, 700, -700, 40_000, -40_000], len(times))
        expected = np.empty((len(times), 2))
        for row in np.argsort(times):
            day.advance(times[row])
            expected[row] = slow_prices(day, sizes[row])
            day.send(day.now, day.guests[0], SELL, int(expected[row, 0]) + 1, 50, HIDDEN)
        assert np.transpose(replay.prices(times, sizes)) == pytest.approx(expected, abs=1e-4)
