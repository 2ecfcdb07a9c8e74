import pytest

from marketloom import Market
from marketloom.calibration.matching import match_facts
from marketloom.core.cluster import Workers
from marketloom.data import trading_days


class Counted(Workers):
    def __init__(self, interrupt_at=None):
        self.calls, self._interrupt_at = 0, interrupt_at

    def map(self, *arguments, **options):
        self.calls += 1
        if self.calls == self._interrupt_at:
            raise KeyboardInterrupt
        return super().map(*arguments, **options)


def test_matching_resumes_with_the_same_answer_unless_the_data_changed(tmp_path):
    market = Market("equity").changed({"exchange.close": "10:15"})
    days = trading_days(market.sample(6, seed=1).to_frame()[["time", "close", "volume"]])

    def run(pool, days=days, checkpoints=tmp_path):
        options = {"seed": 0, "pool": pool, "budget": 200, "checkpoints": checkpoints}
        return match_facts(market, days, **options).settings

    with pytest.raises(KeyboardInterrupt):
        run(Counted(interrupt_at=3))
    whole, resumed, other = Counted(), Counted(), Counted()
    assert run(resumed) == run(whole, checkpoints=None) != market.settings
    run(other, days[:5])
    assert resumed.calls + 2 == whole.calls == other.calls


@pytest.mark.parametrize("spread_bp", [1.0, 8.0])
def test_opens_reveal_the_spread(spread_bp):
    short = {"exchange.close": "11:00", "fundamental.volatility_bp": 55}
    truth = Market("equity").changed(short | {"dealer.spread_bp": spread_bp})
    bars = truth.sample(10, seed=1)
    days = trading_days(bars.to_frame()[["time", "open", "close", "volume"]])
    start = Market("equity").starting_point(days)[0]
    found = match_facts(start, days, seed=0, pool=Workers(), budget=400).sample(20, seed=2)
    assert found.channel("spread").mean() == pytest.approx(bars.channel("spread").mean(), rel=0.2)
