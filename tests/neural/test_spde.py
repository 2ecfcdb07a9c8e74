from itertools import repeat

import numpy as np
import pytest
import torch
from scipy.stats import ks_2samp

from benchmarks.fields import heat_equation, heat_truth, moments
from marketloom.core.paths import Paths
from marketloom.neural.spde import Windows, between, fitting
from marketloom.neural.spde.fitting import Plan, fit_spde
from marketloom.neural.spde.network import initial_weights, solve, waves
from marketloom.neural.spde.scales import fit_scale
from marketloom.realism.fields.measures import memory

POSITIONS, PATHS = 5, 3


def random_weights():
    random = np.random.default_rng(0)
    weights = initial_weights(POSITIONS, 3, 4, random)
    weights = {n: w if "fixed" in n else random.normal(0, 0.3, w.shape) for n, w in weights.items()}
    shapes = {"step": (POSITIONS,) * 2, "root": (POSITIONS,) * 2, "offset": (POSITIONS, 1)}
    return weights | {f"fixed_{n}": random.normal(0, 0.3, shape) for n, shape in shapes.items()}


def run(weights, noise, xp=np):
    events = repeat(xp.ones((POSITIONS, PATHS), dtype=bool))
    return xp.stack(list(solve(xp, weights, noise[0, 0], iter(noise), events)))


NOISE = np.random.default_rng(1).standard_normal((6, 2, POSITIONS, PATHS))


def test_no_value_depends_on_later_noise():
    other = np.concatenate([NOISE[:4], -NOISE[4:]])
    a, b = run(random_weights(), NOISE), run(random_weights(), other)
    np.testing.assert_array_equal(a[:3], b[:3])
    assert (a[3:] != b[3:]).all()


def test_the_kernel_is_a_fourier_multiplier_on_the_reflected_field():
    weights, u = random_weights(), NOISE[0, 0]
    weights |= {name: 0 * weights[name] for name in ("outer", "fixed_step", "fixed_offset")}
    weights["fixed_root"] = np.eye(POSITIONS)
    for part in ("kernel_real", "kernel_imaginary"):
        weights[part][:, :, 1:] = 0
    multiplier = weights["kernel_real"][:, 0, 0] - 1j * weights["kernel_imaginary"][:, 0, 0]
    modes = np.fft.rfft(np.concatenate([u, u[::-1]]), axis=0)
    expected = np.fft.irfft(modes * np.append(multiplier, 0)[:, None], axis=0)[:POSITIONS]
    found = run(weights, np.stack([NOISE[0], 0 * NOISE[0]]))[0]
    np.testing.assert_allclose(found, 3 * np.tanh(expected / 3), atol=1e-12)


def test_torch_agrees_with_numpy_and_with_finite_differences():
    weights = random_weights()
    tensors = {n: torch.tensor(w, requires_grad="fixed" not in n) for n, w in weights.items()}
    noise = torch.tensor(NOISE)
    np.testing.assert_allclose(run(tensors, noise, torch).detach(), run(weights, NOISE))
    assert torch.autograd.gradcheck(
        lambda *each: run(dict(zip(tensors, each, strict=True)), noise, torch),
        tuple(tensors.values()),
        fast_mode=True,
    )


def test_ranks_give_normal_scores_and_bring_atoms_back():
    random = np.random.default_rng(0)
    rows = random.choice([7.0, 100, 200, 1500], (20_000, 2), p=[0.2, 0.5, 0.25, 0.05])
    scale = fit_scale(rows, book=True, positive=True)
    scores = scale.scores(rows, random)
    assert ks_2samp(scores[:, 0], random.standard_normal(20_000)).statistic < 0.02
    np.testing.assert_array_equal(scale.values(scores, np.arange(2.0)), rows)


def test_a_finer_grid_is_exact_for_modes_and_keeps_the_variance():
    places, random = np.linspace(0, 7, 29), np.random.default_rng(0)
    np.testing.assert_allclose(
        between.across(waves(np.arange(8), 8).T, places), waves(places, 8).T, atol=1e-12
    )
    white, clock = random.standard_normal((3, 20_000, 1)), np.arange(9) / 4
    root = np.array([[2**0.5]])
    for fine in (between.bridged(white, clock, root, random), between.jumped(white, clock, random)):
        np.testing.assert_allclose(fine[::4], white, atol=1e-12)
        np.testing.assert_allclose(fine.var(axis=1), 1, rtol=0.05)
        assert np.mean(fine[1] * fine[0]) == pytest.approx(0.75, abs=0.03)


def test_windows_skip_gaps_and_the_split_shares_no_row():
    times = np.r_[0:100, 200:300]
    windows = Windows.of(Paths(times[None, :, None], times, ["x"]), 10)
    assert (np.ptp(windows.paths(999).values, axis=1) == 9).all()
    early, late = (part.paths(999).values for part in windows.split(0.7))
    assert (early.max(), late.min()) == (239, 240)


def test_the_heat_equation_is_recovered():
    field = heat_equation(30_000, seed=1)
    model, _ = fit_spde(field, Windows.of(field, 20), Plan(steps=20))
    np.testing.assert_allclose(moments(model.sample(1024, seed=0).values), heat_truth(), rtol=0.15)


@pytest.mark.parametrize("kernel", ["id", "sqr", "cexp"])
def test_the_score_alone_corrects_a_wrong_start(kernel, monkeypatch):
    """Independent fields, and a start with half the noise and a memory that is not there."""
    values = np.random.default_rng(0).standard_normal((1, 20_000, 4))
    field = Paths(values, np.arange(20_000), "abcd")
    wrong = {"fixed_step": 0.6 * np.eye(4), "fixed_offset": np.zeros((4, 1))}
    monkeypatch.setattr(fitting, "linear_model", lambda *_: wrong | {"fixed_root": np.eye(4) / 2})
    model, _ = fit_spde(field, Windows.of(field, 5), Plan(kernel, steps=300))
    drawn = model.sample(2048, seed=0).values
    assert drawn[:, -1].std() == pytest.approx(1, abs=0.15)
    assert abs(memory(drawn)[0]) < 0.2
