"""Infer the price step.

The coarsest grid that holds nearly every price is the tick, unless prices crowd onto a coarser
power of ten, up to a cent, far beyond chance: then the finer ones are midpoint and price-improved
prints. Crowding above a cent is only traders' liking for round numbers.
"""

import numpy as np

_DECIMAL = [round(m * 10.0**power, 14) for power in range(-12, 5) for m in (1, 2, 2.5, 5)]
_GRIDS = sorted({*_DECIMAL, *(2.0**-power for power in range(3, 9))}, reverse=True)


def infer_tick(prices: np.ndarray) -> float:
    """The tick of positive prices; about a basis point where they lie on no grid."""
    prices = prices[np.append(True, prices[1:] != prices[:-1])][-20_000:]
    single = np.allclose(prices.astype(np.float32), prices, rtol=1e-8, atol=0)
    noise = float(prices.max()) * (1e-7 if single else 1e-11)
    fallback = _power_below(float(np.median(prices)) * 1e-4 * 1.001)

    def on(grid: float) -> np.ndarray:
        return np.abs(prices - np.rint(prices / grid) * grid) <= noise

    def coarsest() -> float:
        return next(
            (g for g in _GRIDS if 2.5 * noise < g <= prices.max() and on(g).mean() > 0.99), 0
        )

    tick = coarsest()
    if not tick:
        if not single:
            return fallback
        tick = _power_below(noise * 25)
    while True:
        power = _power_below(tick * 10.001)
        chance, share = tick / power, on(power).mean()
        if power > 0.01 or share < chance + (1 - chance) / 3 or np.ptp(prices) < 3 * power:
            return tick if tick >= min(0.01, fallback / 11) else fallback
        prices = prices[on(power)]
        tick = max(power, coarsest())
        # Beside finer prints, half cents are midpoints, however common they are.
        tick = 0.01 if tick == 0.005 else tick


def _power_below(value: float) -> float:
    return float(f"1e{int(np.floor(np.log10(value)))}")
