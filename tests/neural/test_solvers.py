import tracemalloc

import numpy as np
import pytest
import torch

from marketloom.neural.sde.drive import Drive, jump_columns
from marketloom.neural.sde.field import Field
from marketloom.neural.sde.solvers import SOLVERS
from tests.neural.twin import TWINS

RATES = np.array([[0], [0], [1.5], [0.1]])
SHAPES = {
    "first": (7, 5),
    "context": (7, 3),
    "weight1": (5, 5),
    "bias1": (5, 1),
    "tilt": (4, 4),
    "weight2": (8, 5),
    "bias2": (8, 1),
    "noise": (4, 4 + jump_columns(2)),
    "readout": (2, 4),
}


def problem(steps):
    """Two assets, two layers, jumps, irregular steps, and a ceiling that is sometimes met."""
    random = np.random.default_rng(0)
    arrays = {name: 0.3 * random.standard_normal(shape) for name, shape in SHAPES.items()}
    arrays["first"][:, :2] *= 0.1
    arrays["state"] = random.standard_normal((4, 3))
    durations, signals = random.uniform(0.2, 1.5, (steps, 3)), random.random((steps + 1, 1, 3))
    return arrays, Drive(1, 3, durations, signals, 4, 2, True), random.random((steps + 1, 2, 3))


def field_of(arrays):
    weights = {name: arrays[name] for name in SHAPES}
    return Field(weights, RATES, np.array([[0.05], [0]]), np.array([[1.2], [9]]))


def solve(solver, arrays, drive, by_points):
    field = field_of(arrays)
    points, pull = SOLVERS[solver](field, arrays["state"], drive)
    return points, {"state": pull(by_points)} | field.gradients


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("convert", [np.array, torch.tensor])
def test_paths_and_gradients_match_the_plain_twin(solver, convert):
    arrays, drive, by_points = problem(60)
    given = {name: convert(array) for name, array in arrays.items()}
    points, gradients = solve(solver, given, drive, convert(by_points))
    tensors = {name: torch.tensor(array, requires_grad=True) for name, array in arrays.items()}
    wanted = TWINS[solver](field_of(tensors), tensors["state"], drive)
    wanted.backward(torch.tensor(by_points))
    np.testing.assert_allclose(points, wanted.detach(), atol=1e-8)
    for name, tensor in tensors.items():
        np.testing.assert_allclose(gradients[name], tensor.grad, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", [*SHAPES, "state"])
def test_gradients_match_finite_differences(solver, name):
    arrays, drive, by_points = problem(12)
    nudge = 1e-6 * np.random.default_rng(1).standard_normal(arrays[name].shape)
    up, down = (
        solve(solver, arrays | {name: arrays[name] + side}, drive, by_points)[0]
        for side in (nudge, -nudge)
    )
    gradient = solve(solver, arrays, drive, by_points)[1][name]
    assert (gradient * nudge).sum() == pytest.approx(((up - down) * by_points).sum() / 2, rel=1e-5)


def exponential_volatility(solver, steps, rate=0.0, paths=20_000):
    """dX = exp(H) dW, dH = -rate H dt + dW / 2 on [0, 1], and the sum of the same noise."""
    arrays = {
        "first": np.array([[0.0, 0], [0, 1]]),
        "context": np.zeros((2, paths)),
        "weight1": np.zeros((4, 1)),
        "bias1": np.zeros((4, 1)),
        "noise": np.array([[1], [0.5]]),
        "readout": np.eye(2),
    }
    field = Field(arrays, np.array([[0], [rate]]), np.zeros((1, 1)), np.full((1, 1), np.inf))
    drive = Drive(0, paths, np.full((steps, 1), 1 / steps), np.zeros((steps + 1, 0, 1)), 1)
    end = SOLVERS[solver](field, np.zeros((2, paths)), drive)[0][-1]
    return *end, sum(drive.noise(step)[0] for step in range(steps))


def test_reversible_heun_converges_to_the_stratonovich_integral_at_order_one():
    errors = []
    for steps in (8, 32):
        x, _, w = exponential_volatility("reversible-heun", steps)
        errors.append(np.abs(x - 2 * np.expm1(w / 2)).mean())
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.25)
    assert errors[1] < 0.005


def test_euler_gives_an_ito_martingale_and_the_exact_reverting_variance():
    assert abs(exponential_volatility("euler", 16)[0].mean()) < 0.03
    hidden = exponential_volatility("euler", 1, rate=3)[1]
    assert hidden.var() == pytest.approx(0.25 * -np.expm1(-6) / 6, rel=0.03)


def test_noise_has_unit_variance_and_only_jumps_have_heavy_tails():
    noise = Drive(0, 400_000, np.array([[2.0]]), np.zeros((2, 0, 1)), 2, jumping=1).noise(0)
    np.testing.assert_allclose(np.cov(noise), 2 * np.eye(8), atol=0.3)
    np.testing.assert_allclose(noise.mean(axis=1), 0, atol=0.01)
    kurtosis = (noise**4).mean(axis=1) / 4
    np.testing.assert_allclose(kurtosis[:3], [3, 3, 3 + 3 / 0.2], rtol=0.05)


def test_the_reversible_solver_keeps_no_activations():
    def peak(solver):
        arrays, _, _ = problem(1)
        arrays |= {"context": np.zeros((7, 500)), "state": np.zeros((4, 500))}
        drive = Drive(0, 500, np.ones((200, 1)), np.zeros((201, 1, 1)), 4, 2, True)
        by_points = np.ones((201, 2, 500))
        tracemalloc.start()
        solve(solver, arrays, drive, by_points)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most / by_points.nbytes

    assert peak("reversible-heun") < 3 < 15 < peak("euler")
