import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from marketloom import Paths, Strategy, backtest, impact
from marketloom.core.errors import ModelError
from marketloom.execution import study, trade_day
from marketloom.execution.costs.estimates import interval
from marketloom.market import PRESETS
from tests.execution.support import WHEN, Scripted, short, usual_size

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = ("-n", 4, "--set", "exchange.close=10:30")


def margin(figure):
    return figure["high"] - figure["mean"]


def agree(one, other):
    """Within about three standard errors."""
    return abs(one["mean"] - other["mean"]) < 1.5 * np.hypot(margin(one), margin(other))


@pytest.mark.parametrize("preset", PRESETS)
def test_an_idle_strategy_has_exactly_no_impact(preset):
    for strategy in backtest(short(preset), ["twap", "pov", Strategy], 0, n=5)["strategies"]:
        assert strategy["peak_impact_bp"] == strategy["shortfall_bp"] == dict(mean=0, low=0, high=0)  # noqa: C408
        assert not np.any(list(strategy["impact_path_bp"].values()))


def test_buys_and_sells_mirror_each_other_and_cost_more_than_a_replay_claims():
    market = short()
    buy, sell = (
        backtest(market, "twap", usual_size(market, orders), n=80, **WHEN) for orders in (100, -100)
    )
    for name in ("shortfall_bp", "peak_impact_bp", "vwap_slippage_bp", "closing_impact_bp"):
        assert agree(buy[name], sell[name])
    for result in (buy, sell):
        assert result["shortfall_bp"]["low"] > result["replay_shortfall_bp"]["high"] > 0
        assert result["peak_impact_bp"]["low"] > 0
        assert agree(result["shortfall_bp"], result["raw_shortfall_bp"])


def test_one_share_has_about_no_impact_and_luck_is_removed():
    result = backtest(short(), ["twap", "twap,quantity=600"], 1, n=80, **WHEN)
    assert abs(result["peak_impact_bp"]["mean"]) <= 1.5 * margin(result["peak_impact_bp"])
    small = result["strategies"][1]
    assert margin(small["shortfall_bp"]) < 0.2 * margin(small["raw_shortfall_bp"])


@pytest.mark.parametrize("quantity", [30_000, -30_000])
def test_figures_equal_those_worked_out_from_the_tape(quantity):
    market, side = short(), np.sign(quantity)
    fills, _, tape = trade_day(market, "passive", quantity, **WHEN, day=3)
    result = backtest(market, "passive", quantity, n=1, first_day=3, **WHEN)
    quotes = tape.quotes().set_index("time").between_time("09:30", "09:50", inclusive="left")
    arrival = quotes.iloc[-1][["bid", "ask"]].mean()
    trades = tape.trades().set_index("time").between_time(*WHEN.values())
    paid, vwap = (np.average(t["price"], weights=t["size"]) for t in (fills, trades))
    fees = fills["fee"].sum()
    expected = {
        "raw_shortfall_bp": 1e4 * (side * (paid - arrival) + fees / abs(quantity)) / arrival,
        "vwap_slippage_bp": 1e4 * side * (paid - vwap) / vwap,
        "shortfall": 1e-4 * result["shortfall_bp"]["mean"] * arrival * abs(quantity),
        "fees": fees,
        "fill_rate": 1,
        "participation": abs(quantity) / trades["size"].sum(),
    }
    assert {name: result[name]["mean"] for name in expected} == pytest.approx(expected)


def test_a_replay_is_right_about_one_order_that_moves_nothing_before_it():
    result = backtest(short(), Scripted(lambda desk: desk.buy(300)), 300, n=6, **WHEN)
    assert result["shortfall_bp"]["mean"] > 0
    assert result["replay_error_bp"]["mean"] == pytest.approx(0, abs=1e-8)


def test_what_is_not_filled_is_charged():
    market = short()
    result = backtest(market, Strategy, usual_size(market, 50), n=30, **WHEN)
    assert result["fill_rate"]["mean"] == result["peak_impact_bp"]["mean"] == 0
    assert result["shortfall_bp"]["low"] > 1
    assert agree(result["shortfall_bp"], result["unfilled_charge_bp"])
    assert "filled 0.0%" in repr(result)
    costs = [backtest(short("paper"), "twap", size, n=4, **WHEN) for size in (10**4, 10**6, 10**8)]
    small, large, huge = (cost["shortfall_bp"]["mean"] for cost in costs)
    assert 25 * small < 5 * large < huge


def test_a_set_shock_or_path_is_a_cost_and_not_luck():
    shocked = short().changed({"scenario.shock_time": "10:00", "scenario.shock_bp": 200})
    assert backtest(shocked, "twap", 600, n=10, **WHEN)["shortfall_bp"]["mean"] == pytest.approx(
        100, abs=12
    )
    rising = Paths(np.geomspace(100, 106, 61).reshape(1, -1, 1), np.arange(61.0), ("close",))
    result = backtest(short(), "twap", 600, n=80, fundamental=rising, **WHEN)
    assert result["shortfall_bp"]["mean"] == pytest.approx(100, abs=12)


def test_opposite_orders_traded_together_cancel_out():
    strategies = ["twap", "twap,quantity=-50000"]
    alone, together = (
        backtest(short(), strategies, 50_000, n=30, together=both, **WHEN) for both in (False, True)
    )
    assert together["shortfall_bp"]["high"] < alone["shortfall_bp"]["low"]


def test_threads_and_a_cluster_give_the_same_result(monkeypatch):
    distributed = pytest.importorskip("distributed")
    strategies = ["vwap", f"{EXAMPLES}/execution_strategy.py:Patient,slack=0.1"]

    def run(strategies, **settings):
        return backtest(short(), strategies, 5000, n=9, **WHEN, **settings).content

    monkeypatch.setenv("MARKETLOOM_THREADS", "1")
    expected = run(strategies)
    monkeypatch.setenv("MARKETLOOM_THREADS", "3")
    assert run("vwap")["strategies"][0] == expected["strategies"][0]
    with distributed.LocalCluster(
        host="127.0.0.1", n_workers=1, threads_per_worker=2, dashboard_address=None
    ) as cluster:
        assert run(strategies, scheduler=cluster.scheduler_address) == expected
    assert expected["strategies"][1]["fill_rate"]["mean"] == 1


def test_a_market_with_a_break_and_fractional_lots():
    changes = {"exchange.breaks": [["09:55", "10:05"]], "exchange.lot": 0.01, "orders.size": 5}
    result = backtest(short().changed(changes), ["twap", "vwap"], 50.25, n=3, **WHEN)
    assert result["volume"]["mean"] == pytest.approx(50.25)
    assert (result["start"], result["end"]) == ("09:50", "10:10")


def test_the_command_prints_json_and_writes_a_report(cli, tmp_path):
    maker = f"{EXAMPLES}/market_making.py:Maker,quantity=0"
    arguments = ("--strategy", "twap", "--strategy", maker, "--quantity", -2000, *QUICK)
    status, out, _ = cli("backtest", "paper", *arguments, "--json", "--out", tmp_path / "out")
    result = json.loads(out)
    assert status == 0
    assert result == json.loads((tmp_path / "out/result.json").read_text())
    assert set(result["shortfall_bp"]) == set(result["peak_impact_bp"]) == {"mean", "low", "high"}
    assert 0 < result["strategies"][1]["peak_inventory"]["mean"] <= 600
    assert "Profit a day" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "needs --quantity"),
        ("--quantity 1.5", "multiple of the lot"),
        ("--quantity 500,000", "such as 2%"),
        ("--quantity 200%", "from -100 to 100"),
        ("--quantity nan", "quantity must be a number"),
        ("--quantity 5 --strategy twop", "unknown strategy"),
        ("--quantity 5 --strategy pov,speed=1", "it takes rate"),
        ("--quantity 5 --strategy pov,rate=2", "rate should be less than 1"),
        ("--quantity 5 --strategy absent.py:Mine", "does not exist"),
        (f"--strategy {EXAMPLES}/market_making.py:Mine", "its strategies: Maker"),
        (f"--strategy {EXAMPLES}/market_making.py:Desk", "not a strategy"),
        ("--quantity 5 --start 10:20 --end 10:10", "must be after"),
        ("--quantity 5 --start 08:00", "outside the hours"),
        ("--quantity 5 --end noon", "HH:MM"),
        ("--quantity 5 --interval 0", "interval must be"),
        ("--quantity 5 --latency-ms -1", "latency_ms must be"),
        ("--quantity 5 -n 0", "number of days"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, message):
    status, out, err = cli("backtest", "paper", *QUICK, *arguments.split())
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_a_model_without_an_order_book_is_refused():
    with pytest.raises(ModelError, match="no order book"):
        backtest(SimpleNamespace(sample=None), "twap", 100)


def test_the_study_recovers_a_known_exponent():
    random, shares = np.random.default_rng(0), np.geomspace(1e-3, 0.1, 5)
    peaks = [100 * share**0.6 + random.normal(size=200) for share in shares]
    points = [
        {"share": s, "peak_impact_bp": interval(p)} for s, p in zip(shares, peaks, strict=True)
    ]
    found = study._slope(points, peaks, "share", random.multinomial(200, [0.005] * 200, 500) / 200)
    assert 0.55 < found["low"] < 0.6 < found["high"] < 0.65


def test_the_study_agrees_with_a_backtest(tmp_path):
    result = impact(
        short(), sizes=[0.02, 0.1], participations=[0.3, 1e-4], n=30, out=tmp_path / "out", **WHEN
    )
    small, large = result["sizes"]
    same = backtest(short(), "twap", large["quantity"], n=30, **WHEN)
    assert large["peak_impact_bp"] == same["peak_impact_bp"]
    larger = large["volume_share"] / small["volume_share"]
    assert larger == pytest.approx(5, rel=0.1)
    growth = large["peak_impact_bp"]["mean"] / small["peak_impact_bp"]["mean"]
    assert growth == pytest.approx(larger ** result["exponent"]["mean"])
    [fast] = result["participations"]
    assert fast["participation"] == pytest.approx(0.3, abs=0.1)
    assert "to the power" in (tmp_path / "out/report.html").read_text()


def test_a_percentage_is_of_a_usual_days_volume():
    study = impact(short(), sizes=["2%"], participations=[], n=3, **WHEN)
    sale = backtest(short(), "twap", "-2%", n=3, **WHEN)["strategies"][0]["quantity"]
    assert -sale == study["sizes"][0]["quantity"] == round(0.02 * study["daily_volume"])
    assert "Buying 2% of a day's volume costs" in repr(study)
