"""The Triton kernel agrees with the CPU solver, and refuses what that refuses."""

import numpy as np
import pytest
import torch
from scipy.special import hyp0f1

from marketloom.core.errors import DataError
from marketloom.signature import CEXP, RBF, SQR, arrays, gram, mmd, paired, score
from marketloom.signature.solver.accuracy import HIGHEST, SCHEMES, Accuracy
from marketloom.signature.solver.forms import INNER_PRODUCT
from marketloom.signature.solver.pairs import UNWANTED, Attempt, Pairs
from marketloom.signature.solver.problems import back_end
from tests.gpu.agreement import assert_agrees, outcome
from tests.neural.remote import DEVICE, stand_in
from tests.signature.twin import brownian, leaf, value_error

# The interpreter computes masked lanes too, in NumPy.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize(
    ("x_points", "y_points", "channels", "volatility", "lengthscale", "dtype", "tolerance"),
    [
        (5, 6, 2, 0.1, None, torch.float32, 1e-4),
        (5, 6, 2, 1, 0.4, torch.float32, 1e-2),
        (6, 5, 2, 3, None, torch.float32, 1e-4),
        (9, 7, 3, 1, 1.0, torch.float32, 1e-4),
        (4, 5, 3, 1, 1.0, torch.float32, 1e-6),
        (4, 4, 21, 1, 1.0, torch.float64, 1e-7),
        (4, 3, 3, 1, None, torch.float64, 1e-10),
        (3, 19, 3, 0.3, 1.0, torch.float64, 1e-2),
    ],
)
def test_values_and_gradients_meet_the_tolerance(
    gpu, x_points, y_points, channels, volatility, lengthscale, dtype, tolerance
):
    x = brownian(2, x_points, channels, volatility=volatility)
    y = brownian(2, y_points, channels, volatility=volatility, seed=1)
    static = lengthscale and RBF(lengthscale)
    assert_agrees(gpu, gram, x, y, dtype=dtype, tolerance=tolerance, static_kernel=static)


@pytest.fixture
def narrow(gpu, monkeypatch):
    """Two warps and strips of four columns, so that small problems are cut up like large ones."""
    from marketloom.signature.solver.gpu import layout

    plan = layout.plan
    monkeypatch.setattr(layout, "_BUSY_THREADS", 1)
    monkeypatch.setattr(layout, "_NARROWEST", 4)
    monkeypatch.setattr(layout, "plan", lambda *shape: (plan(*shape)[0], 2))


@pytest.mark.usefixtures("narrow")
@pytest.mark.parametrize("parts", [1, 2])
def test_the_error_estimates_are_those_of_the_cpu(gpu, parts):
    x, y = brownian(1, 5, 2, volatility=2), brownian(1, 7, 2, volatility=2, seed=1)
    picks = np.zeros(32, int)  # enough to fill the CPU's lanes, so that it cuts no strips

    def table(x, y, picks):
        accuracy = Accuracy(0.1, None, "float64", "float64")
        solver = back_end(x)(INNER_PRODUCT, accuracy, 0, x, y, UNWANTED, UNWANTED)
        attempt = Attempt(HIGHEST, True, 0.1, 1e-15)
        return solver.launch(Pairs(picks, picks, None), "float64", parts, attempt)

    with gpu() as device:
        ours = table(torch.tensor(x, device=device), torch.tensor(y, device=device), picks[:1])
    np.testing.assert_allclose(ours[:, 0], table(x, y, picks)[:, 0], rtol=1e-9)


@pytest.mark.usefixtures("narrow")
def test_a_few_warps_take_turns_at_many_pairs(gpu):
    x, y = brownian(3, 6, 2, volatility=0.5), brownian(7, 10, 2, volatility=0.5, seed=1)
    assert_agrees(gpu, score, x, y, dtype=torch.float32, tolerance=1e-2, static_kernel=RBF())


def test_a_path_may_pass_1024_points(gpu):
    x, y = brownian(1, 2, 2), brownian(1, 1030, 2, seed=1)
    with gpu() as device:
        value = paired(torch.tensor(x, device=device), y, dyadic_order=0).cpu()
    assert value_error(value, paired(x, y, dyadic_order=0)) <= 1e-12


@pytest.mark.parametrize("static", [SQR, CEXP])
def test_function_valued_kernels_and_their_lengthscales(gpu, static):
    def conditional(x, y, first, second, **settings):
        return score(x, y, static(first, second), **settings)

    x, y = brownian(2, 2, 4, 5, volatility=0.5), brownian(2, 4, 5, volatility=0.5, seed=1)
    assert_agrees(gpu, conditional, x, y, 1.5, 2.0, tolerance=1e-3)


def test_a_users_static_kernel(gpu):
    def distance(x, y, scale, **settings):
        return mmd(
            x,
            y,
            lambda a, b: 1 / (1 + (a[:, :, None] - b[:, None]).square().sum(-1) / scale),
            **settings,
        )

    assert_agrees(gpu, distance, brownian(2, 4, 2), brownian(2, 3, 2, seed=1), 9.0, tolerance=1e-3)


def test_a_gram_matrix_is_exactly_symmetric(gpu):
    matrix, _ = assert_agrees(gpu, gram, brownian(3, 4, 2, volatility=0.3), tolerance=1e-2)
    assert (matrix == matrix.T).all()


@pytest.mark.usefixtures("narrow")
def test_finite_differences_on_a_refined_grid(gpu):
    inputs, settings = (brownian(2, 3, 2), brownian(2, 6, 2, seed=1)), {"dyadic_order": 1}
    exact = outcome(paired, inputs, torch.float64, "cpu", **settings)
    with gpu() as device:
        ours = outcome(paired, inputs, torch.float64, device, **settings)
    torch.testing.assert_close(ours, exact, rtol=1e-12, atol=1e-12)


def test_a_pair_that_is_refined_keeps_its_gradient_and_its_neighbours(gpu):
    z = np.array([-0.5, 0, 1, 25])
    y = np.stack([0 * z, z], 1)[..., None]
    values, _, by_y = assert_agrees(gpu, paired, np.ones_like(y).cumsum(1), y, dtype=torch.float32)
    assert value_error(values, hyp0f1(1, z)) <= 1e-4
    assert (
        value_error(
            by_y[:, 1, 0] / outcome(lambda w: w, [z], torch.float64, "cpu")[1], hyp0f1(2, z)
        )
        <= 1e-4
    )


def test_nothing_that_the_kernel_needs_is_left_on_the_host(gpu, monkeypatch):
    from marketloom.signature.solver.gpu import blocks

    if torch.cuda.is_available():
        pytest.skip("a real launch checks this")
    kernel = blocks.solve_pairs

    class Launcher:
        def __getitem__(self, grid):
            def launch(*arguments, **settings):
                held = [item.held if torch.is_tensor(item) else item for item in arguments]
                kernel[grid](*held, **settings)

            return launch

    x, y = brownian(2, 3, 2, volatility=0.3), brownian(2, 3, 2, volatility=0.3, seed=1)
    cases = (score, RBF()), (gram, CEXP()), (gram, lambda a, b: a @ b.mT)
    expected = [outcome(f, (x, y), torch.float64, "cpu", static_kernel=s) for f, s in cases]
    with gpu(), stand_in(monkeypatch), monkeypatch.context() as patch:
        patch.setattr(arrays, "_IS_GPU", f"is_{DEVICE}")
        patch.setattr(blocks, "solve_pairs", Launcher())
        found = [outcome(f, (x, y), torch.float64, DEVICE, static_kernel=s) for f, s in cases]
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-4)


def test_high_prices_and_a_single_point(gpu):
    x = (brownian(2, 5, 2) + 5000).astype("f4")
    with gpu() as device:
        values = gram(torch.tensor(x, device=device), static_kernel=RBF()).cpu()
        assert (gram(torch.tensor(x[:, :1], device=device), x, RBF()) == 1).all()
    assert value_error(values, gram(x.astype("f8"), None, RBF(), tolerance=1e-10)) <= 1e-4


@pytest.mark.parametrize(
    ("points", "settings", "message"),
    [
        ([0, np.nan], {}, "NaN"),
        ([0, 5e3, 1], {}, "move too far"),
        ([0, 1e12, 2e12], {"dyadic_order": 0}, "overflows float32"),
        ([0, 2.8, 0.1], {"tolerance": 1e-13}, "loses too many digits"),
    ],
)
def test_refusals_are_those_of_the_cpu(gpu, points, settings, message):
    x = leaf(points, torch.float64 if "tolerance" in settings else torch.float32).reshape(1, -1, 1)
    with pytest.raises(DataError, match=message) as expected:
        gram(x, **settings)
    with gpu() as device, pytest.raises(DataError) as refusal:
        gram(x.to(device), **settings)
    assert str(refusal.value) == str(expected.value)


@pytest.mark.parametrize("points", [2, 64, 1025, 8000])
def test_memory_does_not_grow_with_the_pairs(gpu, points):
    from marketloom.signature.solver.gpu.layout import plan

    for pairs in (1, 2**14, 2**30):
        at, warps = plan(pairs, (points, points), 1, 8, SCHEMES[3], gradient=True)
        assert 8 * warps * at.size <= 1.25 * 2**30
