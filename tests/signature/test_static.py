from dataclasses import dataclass

import numpy as np
import pytest
import torch

from marketloom.core.errors import DataError, SettingError
from marketloom.signature import CEXP, ID, RBF, SQR, StaticKernel, gram, paired, score
from marketloom.signature.arrays import library
from tests.signature.twin import brownian, finite_differences, gradient_error, leaf, value_error

X, Y = brownian(4, 6, 5) + 1, brownian(3, 8, 5, seed=1) + 1


def gaussian(a, b, lengthscale):
    return np.exp(-(((a[:, None] - b) / lengthscale) ** 2).sum(-1) / 2)


def smoothed(profiles, smoothing, frequencies):
    grid = np.linspace(0, 1, profiles.shape[1])

    def covariance(r):
        waves = sum(np.cos(2 * np.pi * m * r) for m in range(frequencies))
        return np.exp(-(r**2) / (2 * smoothing**2)) * waves

    return np.array([[np.mean(covariance(x - grid) * a) for x in grid] for a in profiles])


@pytest.mark.parametrize(
    ("static", "formula"),
    [
        (ID(0.8), lambda a, b: gaussian(a, b, 0.8)),
        (RBF([1, 2, 3, 4, 5]), lambda a, b: gaussian(a, b, np.arange(1, 6))),
        (SQR(0.8, 2), lambda a, b: gaussian(a, b, 0.8) * gaussian(a**2, b**2, 2)),
        (CEXP(0.8, 0.5, 3), lambda a, b: gaussian(smoothed(a, 0.5, 3), smoothed(b, 0.5, 3), 0.8)),
    ],
)
@pytest.mark.parametrize("convert", [np.asarray, leaf])
def test_static_kernels_follow_their_formulas(static, formula, convert):
    expected = [[finite_differences(formula(a, b), 0) for b in Y] for a in X]
    assert value_error(gram(convert(X), Y, static, dyadic_order=0), np.array(expected)) < 1e-13


@pytest.mark.parametrize(
    "make", [lambda p: RBF(p[0]), RBF, lambda p: SQR(p[0], p[1]), lambda p: CEXP(p[0], p[1])]
)
def test_lengthscales_have_exact_gradients(make):
    scales = leaf([0.7, 1.1, 0.9, 1.3, 2.0])
    assert torch.autograd.gradcheck(lambda p: score(X, Y, make(p)), scales, atol=1e-8, rtol=1e-6)
    assert torch.autograd.gradcheck(
        lambda p: gram(X, None, make(p), tolerance=1e-9), scales, atol=1e-8, rtol=1e-6
    )


def test_the_lengthscales_gradient_survives_high_prices_in_float32():
    x, y = ((paths + 5000).astype("f4") for paths in (X, Y))
    single, double = leaf(0.7, torch.float32), leaf(0.7)
    truth = gram(x.astype("f8") - 5000, y.astype("f8") - 5000, RBF(double), tolerance=1e-10)
    assert gradient_error(gram(x, y, RBF(single)), single, truth, double) < 1e-4


@pytest.mark.parametrize(
    "call",
    [
        score,
        gram,
        lambda x, y, k, **more: gram(x, None, k, **more) + paired(x[:3], y, k, **more).sum(),
    ],
)
@pytest.mark.parametrize("points", [6, 400])
def test_a_users_kernel_matches_the_built_in_one(call, points):
    inputs = x, y, scale = leaf(brownian(4, points, 5)), leaf(Y), leaf(0.8)

    def static(a, b):
        return torch.exp(-((a[:, :, None] - b[:, None]) ** 2).sum(-1) / (2 * scale**2))

    ours, truth = (call(x, y, kernel, tolerance=1e-9) for kernel in (static, RBF(scale)))
    assert value_error(ours, truth) < 1e-9
    assert gradient_error(ours, inputs, truth, inputs) < 1e-9


@dataclass(frozen=True)
class Periodic(StaticKernel):
    """exp(-4 sum of sin^2(pi (a - b) / period)): a Gaussian on points wound round circles."""

    period: float

    def features(self, points, origin):
        xp, angles = library(points), 2 * np.pi * (points - origin) / self.period
        return xp.concatenate([xp.cos(angles) - 1, xp.sin(angles)], axis=-1)


def test_a_new_static_kernel_is_one_class():
    inputs = x, y, period = leaf(X), leaf(Y), leaf(9.0)

    def formula(a, b):
        return torch.exp(
            -4 * (torch.sin(np.pi * (a[:, :, None] - b[:, None]) / period) ** 2).sum(-1)
        )

    ours, truth = (gram(x, y, kernel, tolerance=1e-9) for kernel in (Periodic(period), formula))
    assert value_error(ours, truth) < 1e-9
    assert gradient_error(ours, inputs, truth, inputs) < 1e-9
    assert value_error(gram(X, Y, Periodic(9.0)), truth) < 1e-4


def mapped_by(features):
    return type("Mine", (RBF,), {"features": lambda self, points, origin: features(points)})()


def test_a_subclass_of_rbf_has_the_gradient_of_its_own_features():
    x = leaf(X)
    assert (
        gradient_error(score(x, Y, mapped_by(lambda a: a / 2**1.5)), x, score(x, Y, RBF(2)), x)
        < 1e-9
    )


def test_mistakes_in_features_are_named():
    for features in (lambda a: a.astype("f4"), lambda a: a.sum(-1)):
        with pytest.raises(SettingError, match=r"Mine\.features must keep"):
            gram(X, Y, mapped_by(features))
    with pytest.raises(DataError, match="features hold NaN"):
        gram(X, Y, mapped_by(lambda a: a * np.nan))


def test_a_users_kernel_on_numpy_paths():
    x = X.astype("f4")
    values = gram(x, static_kernel=lambda a, b: a @ b.mT)
    assert values.dtype == np.float32
    assert (values == values.T).all()
    assert value_error(values, gram(x)) < 1e-4


def test_a_users_mistakes_are_named():
    with pytest.raises(SettingError, match=r"must return a tensor of \(12, 6, 8\)"):
        gram(X, Y, lambda a, b: b @ a.mT)
    with pytest.raises(DataError, match="static kernel returned NaN"):
        gram(X, Y, lambda a, b: (-a @ b.mT).sqrt())


@pytest.mark.parametrize(
    "call",
    [
        lambda: RBF(0),
        lambda: RBF(float("nan")),
        lambda: RBF("wide"),
        lambda: SQR(1, -1),
        lambda: CEXP(frequencies=0),
        lambda: gram(X, Y, RBF([1, 2])),
    ],
)
def test_bad_lengthscales_are_refused(call):
    with pytest.raises(SettingError, match=r"lengthscale|frequencies"):
        call()
