"""The tolerance is met, or the call is refused."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import hyp0f1

from marketloom.core.errors import DataError
from marketloom.signature import RBF, gram, mmd, paired
from tests.signature.twin import brownian, gradient_error, leaf, oracle, subdivided, value_error

pytestmark = pytest.mark.filterwarnings("ignore:Detected a non-contiguous")

TOLERANCES = {torch.float32: (1e-2, 1e-4, 1e-6), torch.float64: (1e-2, 1e-4, 1e-7, 1e-10)}


@pytest.mark.parametrize("lengthscale", [None, 1.0, 0.4])
@pytest.mark.parametrize("volatility", [0.1, 1, 3])
@pytest.mark.parametrize(("points", "channels"), [(5, 2), (17, 3), (64, 3), (24, 40), (200, 2)])
def test_values_and_gradients_meet_the_tolerance(points, channels, volatility, lengthscale):
    count = 3 if points < 100 else 1
    x, y = (
        brownian(count, points + seed, channels, volatility=volatility, seed=seed).astype("f4")
        for seed in range(2)
    )
    exact_inputs = leaf(x), leaf(y)
    truth = oracle(*exact_inputs, lengthscale)
    static = lengthscale and RBF(lengthscale)
    for dtype, tolerances in TOLERANCES.items():
        for tolerance in tolerances:
            inputs = leaf(x, dtype), leaf(y, dtype)
            values = gram(*inputs, static, tolerance=tolerance)
            assert values.dtype == dtype
            assert value_error(values, truth) <= tolerance
            assert gradient_error(values, inputs, truth, exact_inputs) <= tolerance


@pytest.mark.parametrize("z", [-400, -100, -5.5, -1, 0, 1, 4, 25, 1000])
def test_one_segment_gives_a_bessel_function(z):
    x, y = leaf([[[0.0], [1.0]]]), leaf([[[0.0], [z]]])
    value = paired(x, y, tolerance=1e-9)
    assert value_error(value, hyp0f1(1, z)) <= 1e-9
    assert value_error(torch.autograd.grad(value, y)[0][0, 1], hyp0f1(2, z)) <= 1e-9


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_never_a_finite_wrong_number(dtype):
    # In one dimension only the ends matter, however far the paths stray and the solve cancels.
    random, refusals = np.random.default_rng(1), {}
    for size in np.geomspace(0.3, 6, 80):
        x, y = (size * random.normal(size=(2, 1, random.integers(2, 12), 1))).astype(dtype)
        truth = hyp0f1(1, np.prod([float(p[0, -1, 0]) - float(p[0, 0, 0]) for p in (x, y)]))
        tolerance = random.choice([1e-2, 1e-4, 1e-6])
        try:
            assert value_error(paired(x, y, tolerance=tolerance), truth) <= tolerance
        except DataError as refusal:
            refusals[size] = str(refusal)
    assert min(refusals) > 1.5
    assert all("divide the paths" in message for message in refusals.values())


def test_a_value_that_is_all_error_is_not_mistaken_for_a_large_one():
    for size in (17, 19, 21, 25):
        with pytest.raises(DataError, match="loses too many digits"):
            gram(np.array([[[0.0], [size], [1.0]]]), tolerance=0.01)


def test_a_pair_that_is_solved_again_keeps_its_gradient_and_its_neighbours():
    x, y = brownian(5, 9, 2).astype("f4"), brownian(8, 7, 2, seed=1).astype("f4")
    x[2, :, 1] = np.linspace(0, 40, 9)
    inputs, exact_inputs = (leaf(x, torch.float32), leaf(y, torch.float32)), (leaf(x), leaf(y))
    values, truth = gram(*inputs), oracle(*(subdivided(paths, 8) for paths in exact_inputs))
    scale = truth.detach().abs().clamp(min=1)
    assert value_error(values, truth) <= 1e-4
    assert gradient_error(values / scale, inputs, truth / scale, exact_inputs) <= 1e-4


@pytest.mark.parametrize(
    ("dtype", "unit"), [(torch.float32, 1), (torch.float64, 1), (torch.float64, 1e60)]
)
def test_a_few_wild_paths_among_many_meet_the_tolerance(dtype, unit):
    # So many that float64 starts in float32, and that the wild pairs are left for later launches.
    x, y = brownian(70, 64, 3).astype("f4"), brownian(64, 64, 3, seed=1).astype("f4")
    y[::9, :, 1:] *= np.linspace(2, 6, 8)[:, None, None]
    inputs, exact_inputs = (leaf(x, dtype), leaf(y, dtype)), (leaf(x), leaf(y))
    values, truth = gram(*inputs), gram(*exact_inputs, tolerance=1e-9)
    scale = unit * truth.detach().abs().clamp(min=1)
    assert value_error(values, truth) <= 1e-4
    assert gradient_error(values / scale, inputs, truth / scale, exact_inputs) <= 1e-4


def test_float64_keeps_its_digits_where_paths_differ_faintly():
    x, y = (brownian(66, 64, 2, volatility=v, seed=n) for n, v in enumerate((1e-3, 2e-3)))
    assert mmd(x, y, RBF()) == pytest.approx(mmd(x, y, RBF(), tolerance=1e-9), rel=1e-4, abs=0)


@pytest.mark.parametrize(("dtype", "points"), [("float32", 400), ("float64", 1500)])
def test_overflow_says_how_to_rescale(dtype, points):
    noise = np.random.default_rng(0).normal(size=(1, points, 9)).astype(dtype)
    with pytest.raises(DataError, match=f"overflows {dtype}: divide the paths"):
        gram(noise, static_kernel=RBF())


@pytest.mark.parametrize("size", [5e3, 1e30, 1e200])
def test_raw_prices_under_the_linear_kernel_are_refused(size):
    with pytest.raises(DataError, match="divide the paths"):
        gram(size * brownian(4, 30, 2))


@pytest.mark.parametrize("levels", [[5000] * 4, [5000, 5000, 90000, 90000]])
def test_rbf_on_high_prices_in_float32(levels):
    x = (brownian(4, 40, 2) + np.reshape(levels, (4, 1, 1))).astype("f4")
    values = gram(x, static_kernel=RBF(0.7))
    for pair in (slice(0, 2), slice(2, 4)):
        centred = x[pair].astype("f8") - levels[pair.start]
        assert value_error(values[pair, pair], oracle(centred, centred, 0.7)) <= 1e-4


@settings(max_examples=40)
@given(
    st.integers(1, 70),
    st.integers(1, 20),
    st.floats(0.1, 3),
    st.sampled_from([None, RBF(0.5)]),
    st.sampled_from(["f4", "f8"]),
)
def test_gram_is_symmetric_and_positive(count, points, volatility, static, dtype):
    x = brownian(count, points, 3, volatility=volatility).astype(dtype)
    matrix = gram(x, x.copy(), static)
    assert (matrix == matrix.T).all()
    roots = np.sqrt(matrix.diagonal().astype("f8"))
    assert np.linalg.eigvalsh(matrix / roots / roots[:, None])[0] >= -1e-4
