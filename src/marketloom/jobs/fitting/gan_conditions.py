"""The MAS-GAN paper's three conditions for ending training, as numbers with limits.

The paper judges the first two by eye. Each limit here is what matters in practice plus what chance
alone would give with this many real days.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import ks_2samp

from marketloom.core.days import prices, returns
from marketloom.core.paths import Paths
from marketloom.neural.gan import DayGAN
from marketloom.realism import day_facts, on_one_scale
from marketloom.realism.days.facts import slow_lag
from marketloom.realism.statistics.curves import ks_distance
from marketloom.realism.statistics.neighbours import neighbour_check

_GENERATED, _MOST_REAL = 512, 2048
# The paper's table pairs a KS distance of 0.10 with p = 0.37, which takes about this many a side.
_SCORED = 160
# The 95% point of the KS distance, for a sample of one.
_CHANCE = 1.36


class Measure(NamedTuple):
    """A measure is met from `low` to `high`, and best at `ideal`."""

    condition: str
    name: str
    ideal: float
    low: float
    high: float

    def shortfall(self, value: float) -> float:
        """Zero at the ideal and one at the limit."""
        if value == self.ideal:
            return 0.0
        return (value - self.ideal) / ((self.high if value > self.ideal else self.low) - self.ideal)

    def in_words(self, value: float) -> str:
        if self.shortfall(value) <= 1:
            return f"{self.name} {value:.3f}"
        limit = self.high if value > self.ideal else self.low
        return f"{self.name} {value:.3f}, past the limit of {limit:.3f}"


class Conditions:
    """Measures a GAN against the days that it is trained on."""

    def __init__(self, real: Paths, seed: int = 0) -> None:
        order = np.random.default_rng(seed).permutation(len(real))
        self.real, self.seed = real[order[:_MOST_REAL]], seed
        count, bars = len(self.real), len(real.times) - 1
        slack = 2 / count**0.5
        scored = min(count, _SCORED)

        def distance(name: str, matters: float, size: int) -> Measure:
            return Measure("stylised facts", name, 0, 0, matters + _CHANCE / size**0.5)

        def ratio(name: str) -> Measure:
            return Measure("diversity", name, 1, 0.75 / (1 + slack), (1 + slack) / 0.75)

        lag = slow_lag(bars)
        self.measures = {
            "copied": Measure("diversity", "share of days that copy a real one", 0, 0, 0.03),
            "variety": Measure(
                "diversity", "distance between days, over real days'", 1, 0.8, np.inf
            ),
            "volatility_spread": ratio("spread of volatility between days, over real days'"),
            "returns": distance("KS distance of one-bar returns", 0.02, count * bars),
            "slow_returns": distance(
                f"KS distance of {lag}-bar returns", 0.02, count * bars // lag
            ),
            "correlation": distance("KS distance of volume-volatility correlations", 0.05, count),
            "real_score": Measure("scores", "mean score of real days", 0.5, 0.45, 0.55),
            "generated_score": Measure("scores", "mean score of generated days", 0.5, 0.45, 0.55),
            "score_distance": Measure(
                "scores", "KS distance of scores", 0, 0, _CHANCE * (1 / scored + 1 / _SCORED) ** 0.5
            ),
        }

    def __call__(self, gan: DayGAN) -> dict[str, float]:
        """Each measure, the scores' `p_value` and control, and the worst `shortfall`."""
        real = gan.on_ticks(self.real.select(gan.channels))
        generated = gan.sample(_GENERATED, seed=self.seed)
        sides = on_one_scale({"real": real, "generated": generated})
        facts = [day_facts(days) for days in sides.values()]
        near = neighbour_check(*(np.log(prices(days))[:, :, None] for days in sides.values()))
        spreads = [np.log(each["volatility"].clip(min=1e-3)).std() for each in facts]
        found = {
            "copied": near["copied"],
            "variety": near["variety"] or 0.0,
            "volatility_spread": spreads[1] / spreads[0],
            "returns": return_distance(real, generated, 1),
            "slow_returns": return_distance(real, generated, slow_lag(len(real.times) - 1)),
        }
        if "volume" in gan.channels:
            found["correlation"] = ks_distance(*(each["volume_volatility"] for each in facts))
        found |= score_test(scores_of(gan, real, generated))
        found = {key: float(value) for key, value in found.items()}
        return found | {"shortfall": max(self.shortfalls(found).values())}

    def shortfalls(self, found: Mapping[str, float]) -> dict[str, float]:
        return {key: m.shortfall(found[key]) for key, m in self.measures.items() if key in found}


def return_distance(real: Paths, generated: Paths, lag: int) -> float:
    """The KS distance between returns over `lag` bars."""
    return ks_distance(
        *(returns(days.points(slice(None, None, lag))) for days in (real, generated))
    )


def scores_of(gan: DayGAN, real: Paths, generated: Paths) -> dict[str, np.ndarray]:
    """The discriminator's scores of the first days of each side, and of white noise."""
    return {
        "real": gan.scores(real[:_SCORED]),
        "generated": gan.scores(generated[:_SCORED]),
        "noise": gan.noise_scores(_SCORED),
    }


def score_test(scores: Mapping[str, np.ndarray]) -> dict[str, float]:
    """The mean scores, and the two-sample KS test between the real and generated ones."""
    test = ks_2samp(scores["real"], scores["generated"])
    means = {f"{side}_score": each.mean() for side, each in scores.items()}
    return means | {"score_distance": test.statistic, "p_value": test.pvalue}
