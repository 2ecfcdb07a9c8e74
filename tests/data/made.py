"""Small made-up markets whose true values are known."""

import numpy as np
import pandas as pd

US = (("09:30", "16:00"),)


def minute_bars(days=3, spans=US, stamps="end", first="2021-03-15", seconds=60, seed=0, price=120):
    """OHLCV bars on successive weekdays, with a gap of about 2% each night."""
    rng = np.random.default_rng(seed)
    step = pd.Timedelta(seconds=seconds)
    starts = np.concatenate(
        [
            pd.timedelta_range(f"{opens}:00", f"{closes}:00", freq=step)[:-1].to_numpy()
            for opens, closes in spans
        ]
    )
    times = pd.bdate_range(first, periods=days).to_numpy()[:, None] + starts
    moves = rng.normal(0, 5e-4, times.shape)
    moves[1:, 0] = 0.02 * (-1.0) ** np.arange(1, days)
    close = (price * np.exp(moves.cumsum())).round(2)
    opening = np.append(close[0], close[:-1])
    return pd.DataFrame(
        {
            "time": pd.DatetimeIndex(times.ravel()) + step * int(stamps == "end"),
            "open": opening,
            "high": (np.maximum(opening, close) + 0.01).round(2),
            "low": (np.minimum(opening, close) - 0.01).round(2),
            "close": close,
            "volume": rng.integers(1_000, 3_000_000, len(close)),
        }
    )


def daily_bars(days=200, seed=0):
    rng = np.random.default_rng(seed)
    close = (80 * np.exp(rng.normal(0, 0.012, days).cumsum())).round(2)
    volume = rng.integers(900_000, 1_100_000, days)
    dates = pd.bdate_range("2020-01-01", periods=days)
    return pd.DataFrame({"date": dates, "close": close, "volume": volume})


def trades(rows=20_000, days=2, seed=0):
    rng = np.random.default_rng(seed)
    seconds = np.sort(rng.uniform(34_200, 57_600, (days, rows // days))).round(3)
    midnights = pd.bdate_range("2021-03-15", periods=days).to_numpy()[:, None]
    times = midnights + (seconds * 1000).round().astype("m8[ms]")
    price = (50 + 0.01 * rng.integers(-1, 2, rows).cumsum()).round(2)
    return pd.DataFrame({"time": times.ravel(), "price": price, "size": rng.integers(1, 500, rows)})


def assert_same(series, frame, time="time", price="close"):
    np.testing.assert_array_equal(series.times, frame[time].to_numpy("M8[us]"))
    np.testing.assert_allclose(series.prices, frame[price], rtol=1e-12)
    if "volume" in frame:
        np.testing.assert_array_equal(series.columns["volume"], frame["volume"])
