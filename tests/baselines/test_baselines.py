import subprocess
import sys

import numpy as np
import pytest

from marketloom.baselines import BASELINES
from marketloom.baselines.bergomi import variance_ratio
from marketloom.scenarios import split
from tests.scenarios.samples import correlation, from_returns, log_returns, walk


def fit(name, data, length=32):
    return BASELINES[name].fit(*split(data, length))


@pytest.fixture(scope="module")
def garch():
    shocks = np.random.default_rng(0).standard_t(6, 20_000) * np.sqrt(4 / 6)
    variance = 1e-4
    for step in range(len(shocks)):
        shocks[step] *= np.sqrt(variance)
        variance = 5e-6 + 0.1 * shocks[step] ** 2 + 0.85 * variance
    return fit("garch", from_returns(shocks[None, :, None]))


@pytest.mark.parametrize("name", BASELINES)
def test_drift_volatility_and_correlation_are_kept(name):
    mixed = log_returns(walk(1, 20_000, 2)) @ np.array([[1, -1.2], [0, 1.6]]) + 0.001
    drawn = log_returns(fit(name, from_returns(mixed)).sample(2000, seed=0))
    np.testing.assert_allclose(drawn.mean(axis=(0, 1)), 0.001, atol=4e-4)
    np.testing.assert_allclose(drawn.std(axis=(0, 1)), [0.01, 0.02], rtol=0.04)
    assert correlation(drawn[..., 0], drawn[..., 1]) == pytest.approx(-0.6, abs=0.03)


def test_garch_recovers_its_parameters(garch):
    wanted = {"A mean": 0, "A omega": 5e-6, "A alpha": 0.1, "A beta": 0.85, "A freedom": 6}
    assert garch.parameters() | {"A mean": 0} == pytest.approx(wanted, rel=0.15)


def test_garch_filters_its_variance_along_the_history(garch):
    returns = 3 * log_returns(walk(1, 200))
    found, variance = garch.parameters(), 1e-4
    for shock in returns.ravel() - found["A mean"]:
        variance = found["A omega"] + found["A alpha"] * shock**2 + found["A beta"] * variance
    drawn = log_returns(garch.given(from_returns(returns)).sample(20_000, seed=0))
    assert drawn[:, 0].var() == pytest.approx(variance, rel=0.05)


def test_rough_volatility_has_the_variance_of_its_integral():
    normals = np.random.default_rng(0).standard_normal((3, 64, 20_000))
    logs = np.log(variance_ratio(*normals, 0.7, 0.15, -0.5))
    np.testing.assert_allclose(logs.var(axis=1)[1:], 0.49 * np.arange(1, 64) ** 0.3, rtol=0.04)


def test_rough_bergomi_recovers_its_parameters():
    normals = np.random.default_rng(5).standard_normal((3, 31, 8000))
    returns = 0.01 * np.sqrt(variance_ratio(*normals, 0.75, 0.2, -0.7)) * normals[0]
    found = fit("rbergomi", from_returns(returns.T[..., None])).parameters()
    wanted = {"A mean": 0, "A xi": 1e-4, "A eta": 0.75, "A hurst": 0.2, "A rho": -0.7}
    assert found | {"A mean": 0} == pytest.approx(wanted, rel=0.15)


def test_the_bootstrap_joins_runs_of_real_returns():
    returns = np.arange(1, 1111)[None, :, None] * 1e-5
    drawn = log_returns(fit("bootstrap", from_returns(returns)).sample(50, seed=0))[..., 0] / 1e-5
    np.testing.assert_allclose(drawn, drawn.round(), atol=1e-6)
    assert drawn.max() < 1000.5
    follows = np.isclose(np.diff(drawn), 1).mean(axis=0)
    assert np.flatnonzero(follows < 0.5).tolist() == [9, 19, 29]


def test_baselines_and_sampling_need_no_torch():
    code = (
        "import sys, marketloom.baselines, marketloom.neural.sde; sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
