"""Learn an implied-volatility curve from a file of date, moneyness and value, and draw scenarios.

The curves come from a known model: Hagan's formula for the three-month SABR smile with beta = 1,
whose level, correlation and volatility of volatility each revert to a mean. Run it in an empty
folder; it writes `smile.csv`, the model folder `smile` and `scenarios.csv`.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import marketloom

MONEYNESS = np.linspace(0.8, 1.2, 17).round(3)
EXPIRY = 0.25


def smiles(days: int, seed: int) -> np.ndarray:
    """(day, moneyness) implied volatilities."""
    shocks = np.random.default_rng(seed).standard_normal((3, days + 500))
    level, tilt, curl = (
        lfilter([(1 - memory**2) ** 0.5], [1, -memory], shock)[500:, None]
        for memory, shock in zip((0.95, 0.9, 0.8), shocks, strict=True)
    )
    alpha, rho, nu = 0.2 * np.exp(0.25 * level), np.tanh(0.2 * tilt - 0.7), np.exp(0.15 * curl)
    z = nu / alpha * np.log(1 / MONEYNESS)
    x = np.log((np.sqrt(1 - 2 * rho * z + z**2) + z - rho) / (1 - rho))
    skew = np.divide(z, x, out=np.ones_like(z), where=z != 0)
    return alpha * skew * (1 + (rho * nu * alpha / 4 + (2 - 3 * rho**2) * nu**2 / 24) * EXPIRY)


def history(days: int = 5000, seed: int = 0) -> pd.DataFrame:
    """The curves as a user would have them: a row for each date and moneyness."""
    dates = pd.bdate_range("2005-01-03", periods=days)
    rows = pd.MultiIndex.from_product([dates, MONEYNESS], names=["date", "moneyness"])
    return pd.DataFrame({"vol": smiles(days, seed).ravel()}, rows).reset_index()


if __name__ == "__main__":
    history().to_csv("smile.csv", index=False)
    print(marketloom.fit("smile.csv", "smile", model="spde"))
    # From the last curve in the file, on twice as fine a grid of moneyness.
    marketloom.simulate(
        "smile", 1000, "scenarios.csv", given="smile.csv", changes={"positions": 33}
    )
