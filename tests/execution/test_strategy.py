import numpy as np
import pandas as pd
import pytest

from marketloom import Strategy, backtest
from marketloom.core.errors import ModelError
from marketloom.execution import StrategyError, trade_day
from marketloom.execution.trading import guest
from marketloom.execution.trading.blotter import ORDER_TYPES
from tests.execution.support import WHEN, Scripted, play, short


class Restless(Strategy):
    """Sends every kind of order and request at random."""

    interval = 5

    def __init__(self, keep, latency_ms):
        self.keep, self.latency_ms, self.heard = keep, latency_ms, []

    def on_timer(self, desk):
        pick = desk.random
        kind = str(pick.choice(list(ORDER_TYPES)))
        price = desk.round_price(desk.mid + desk.tick * pick.integers(-3, 4))
        send = desk.buy if pick.random() < 0.5 else desk.sell
        send(pick.integers(1, 2000), None if kind == "market" else price, kind)
        for order in desk.orders:
            match pick.integers(12):
                case 0:
                    desk.cancel(order)
                case 1:
                    desk.reduce(order, 300)
                case 2 if order.price:
                    desk.replace(order, price=price)

    def on_fill(self, desk, fill):
        self.heard.append(desk.time)

    def on_end(self, desk):
        self.keep((desk.position, desk.cash, desk.fees, desk.fills, desk.orders, self.heard))


@pytest.mark.parametrize("preset", ["equity", "paper"])
def test_accounts_equal_the_tape_and_times_are_in_order(preset):
    ends = []
    strategies = [Restless(lambda end: ends.append(end), latency) for latency in (0, 250)]
    fills, accounts, tape = trade_day(short(preset), [*strategies, "passive"], 3000, **WHEN)
    assert (np.diff(fills[["sent", "arrived", "filled", "notified"]], axis=1) >= 0).all()
    trades = tape.trades().eval("value = size * price")
    rows = [
        pd.DataFrame(
            {
                "account": trades[f"{role}_account"],
                "position": sign * trades["side"] * trades["size"],
                "cash": -sign * trades["side"] * trades["value"],
                "fees": fee * 1e-4 * trades["value"],
            }
        )
        for role, sign, fee in (("maker", -1, -0.2), ("taker", 1, 0.3))
    ]
    ledger = pd.concat(rows).groupby("account").sum()
    assert accounts.loc[ledger.index, ledger.columns].to_numpy() == pytest.approx(
        ledger.to_numpy(), abs=1e-4
    )
    venue = (0.3 - 0.2) * 1e-4 * trades["value"].sum()
    assert accounts["position"].sum() == 0
    assert (accounts["cash"] - accounts["fees"]).sum() + venue == pytest.approx(0, abs=1e-4)
    assert fills.groupby("account")["fee"].sum().to_dict() == pytest.approx(
        ledger["fees"][fills["account"].unique()].to_dict()
    )
    for account, latency, end in zip(fills["account"].unique(), (0, 0.25), ends, strict=False):
        position, cash, fees, own, still_open, heard = end
        assert [position, cash, fees] == pytest.approx(ledger.loc[account].tolist())
        assert sum(fill.fee for fill in own) == pytest.approx(fees)
        assert any(fill.fee < 0 for fill in own)
        assert any(0 < fill.order.filled < fill.order.size for fill in own)
        assert not still_open
        assert heard == [fill.notified for fill in own]
        for fill in own:
            assert fill.order.sent <= fill.order.arrived <= fill.time <= fill.notified
            assert fill.order.arrived - fill.order.sent == pytest.approx(latency)
            assert fill.notified - fill.time == pytest.approx(latency)


def test_a_strategy_sees_the_market_one_latency_late():
    seen = []
    step = lambda desk: seen.append((desk.time, desk.clock, desk.bid, desk.ask, desk.trades(1e4)))  # noqa: E731
    *_, tape = trade_day(short(), Scripted(step), **WHEN, latency_ms=30_000)
    [(time, clock, bid, ask, trades)] = seen
    assert (time, clock) == (1200, "09:50:00.000")
    known = np.datetime64(f"{tape.date}T09:49:30")
    quotes, printed = tape.quotes(), tape.trades()
    shown = quotes[quotes["time"] < known].iloc[-1][["bid", "ask"]].to_numpy(float)
    assert np.array_equal([bid or np.nan, ask or np.nan], shown, equal_nan=True)
    assert trades.price.tolist() == printed["price"][printed["time"] < known].tolist()


def test_hidden_orders_do_not_show_to_others():
    def books_seen(kind):
        seen = []
        placer = Scripted(lambda desk: desk.buy(10**6, desk.round_price(0.5 * desk.mid), kind))
        watcher = Scripted(lambda desk: None, lambda desk: seen.append(desk.book(1000)))
        trade_day(short(), [placer, watcher], **WHEN)
        return [level.size for level in seen[0].bids]

    assert books_seen("limit") == [*books_seen("hidden"), 10**6]


@pytest.mark.parametrize(
    ("send", "reason"),
    [
        (lambda desk: desk.buy(0), "positive multiple of the lot"),
        (lambda desk: desk.sell(-5), "positive multiple of the lot"),
        (lambda desk: desk.buy(1.5), "positive multiple of the lot"),
        (lambda desk: desk.buy("5"), "positive multiple of the lot"),
        (lambda desk: desk.buy(10**400), "positive multiple of the lot"),
        (lambda desk: desk.buy(1e30), "at most"),
        (lambda desk: desk.buy(5, float("nan")), "multiple of the tick"),
        (lambda desk: desk.buy(5, 99.001), "multiple of the tick"),
        (lambda desk: desk.buy(5, type="limit"), "multiple of the tick"),
        (lambda desk: desk.buy(5, 99, "market"), "takes no price"),
        (lambda desk: desk.buy(5, 99, "stop"), "must be one of"),
        (lambda desk: desk.sell(5, 1e5), "band"),
        (lambda desk: desk.sell(5, 1e30), "band"),
        (lambda desk: desk.buy(5, 150, "post_only"), "would have traded"),
        (lambda desk: desk.replace(desk.buy(5, 50, "fill_or_kill")), "no longer resting"),
    ],
)
def test_an_invalid_order_is_rejected_with_a_reason(send, reason):
    [(time, order)] = play(send)
    assert order.status == "rejected"
    assert reason in order.reason
    assert time == pytest.approx(order.sent + 0.002, abs=1e-6)


def test_reducing_replacing_and_cancelling():
    orders, states = [], []

    def then(action):
        return lambda desk: (states.append([(o.status, o.remaining) for o in orders]), action(desk))

    play(
        lambda desk: orders.append(desk.buy(100, 50)),
        then(lambda desk: desk.reduce(orders[0], 30)),
        then(lambda desk: orders.append(desk.replace(orders[0], price=51))),
        then(lambda desk: desk.cancel(orders[1])),
        then(lambda desk: None),
    )
    gone = ("cancelled", 0)
    assert states == [[("resting", 100)], [("resting", 70)], [gone, ("resting", 70)], [gone, gone]]


def test_the_timer_rings_on_its_interval_and_when_asked():
    times = []
    note = lambda desk: times.append(desk.time)  # noqa: E731
    play(lambda desk: desk.wake_in(0.25), *[note] * 100)
    assert times == [1200.25, *range(1201, 1260)]


class Unlucky(Strategy):
    def on_timer(self, desk):
        if desk.random.random() < 0.002:
            {}["missing"]


def test_an_exception_shows_the_users_traceback_and_how_to_repeat_it():
    with pytest.raises(StrategyError) as first:
        backtest(short(), Unlucky, n=50, seed=7, **WHEN)
    message = str(first.value)
    day = int(message.split("--first-day ")[1].split()[0])
    assert day > 0
    assert f"on day {day} at " in message
    assert "with seed 7" in message
    assert message.count("File ") == 1
    assert '{}["missing"]' in message
    with pytest.raises(StrategyError) as again:
        backtest(short(), Unlucky, n=1, seed=7, first_day=day, **WHEN)
    assert str(again.value) == message


def test_an_endless_exchange_of_rejections_is_stopped(monkeypatch):
    class Stubborn(Strategy):
        def on_start(self, desk):
            desk.buy(0)

        def on_reject(self, desk, order):
            desk.buy(0)

    monkeypatch.setattr(guest, "MAX_CALLS_PER_DAY", 500)
    with pytest.raises(ModelError, match="500 times"):
        trade_day(short(), Stubborn, latency_ms=0)
