import numpy as np
import pytest

from marketloom.execution import POV, AlmgrenChriss, trade_day
from marketloom.execution.strategies.builtin import BUILT_IN
from marketloom.market import PRESETS
from tests.execution.support import WHEN, short, usual_size

START, END = 1200, 2400


def share_done_by(fills, time):
    return fills["size"][fills["filled"] < time].sum() / fills["size"].sum()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("name", ["twap", "vwap", "almgren-chriss", "passive"])
def test_an_order_is_filled_exactly_and_in_time(preset, side, name):
    market = short(preset)
    quantity = side * usual_size(market, 20)
    fills = trade_day(market, name, quantity, **WHEN, day=1).fills
    assert (fills["side"] == side).all()
    assert fills["size"].sum() == abs(quantity)
    assert START <= fills["sent"].min() <= fills["filled"].max() < END


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("latency_ms", [0, 3000])
def test_no_latency_makes_a_strategy_overshoot(name, latency_ms):
    market = short()
    quantity = usual_size(market, 100)
    fills = trade_day(market, name, quantity, **WHEN, interval=1, latency_ms=latency_ms).fills
    assert 0.5 * quantity < fills["size"].sum() <= quantity


def test_twap_and_almgren_chriss_follow_their_formulas():
    for strategy, halfway in (
        ("twap", 0.5),
        (AlmgrenChriss(urgency=3), 1 - np.sinh(1.5) / np.sinh(3)),
    ):
        fills = trade_day(short(), strategy, 6000, **WHEN, interval=10).fills
        assert share_done_by(fills, 1800) == pytest.approx(halfway, abs=0.005)


def test_vwap_follows_the_usual_volume():
    market = short().changed({"activity.volume_curve": [4] * 15 + [1] * 15})
    fills = trade_day(market, "vwap", 6000, **WHEN).fills
    volume = market.sample(100, seed=5).channel("volume").mean(axis=0)
    expected = volume[20:30].sum() / volume[20:40].sum()
    assert expected > 0.65
    assert share_done_by(fills, 1800) == pytest.approx(expected, abs=0.05)


def test_pov_takes_its_share_of_volume():
    fills, _, tape = trade_day(short(), POV(rate=0.1), 10**8, **WHEN)
    trades = tape.trades().set_index("time").between_time(*WHEN.values())
    assert fills["size"].sum() / trades["size"].sum() == pytest.approx(0.1, abs=0.005)


def test_passive_waits_in_the_queue_but_never_falls_far_behind():
    fills = trade_day(short(), "passive,slack=0.05", 20_000, **WHEN, interval=10).fills
    assert fills["size"][fills["passive"]].sum() > 0.3 * 20_000
    for time in range(START + 5, END, 60):
        assert -0.051 < share_done_by(fills, time) - (time - START) / 1200 < 0.011
