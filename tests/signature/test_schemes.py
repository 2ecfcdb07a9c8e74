import numpy as np
import pytest
from scipy.special import i0

from marketloom.signature.accuracy import LONGEST_REACH, MODES, truncation_error
from marketloom.signature.schemes import FINITE_DIFFERENCE, legendre
from tests.signature.twin import finite_differences, run_scheme

CELLS = np.random.default_rng(0).normal(0, 0.7, (3, 4))


def error_on_lines(modes, z, parts):
    value, _ = run_scheme(legendre(modes), np.full((parts, parts), z / parts**2))
    return abs(value / i0(2 * np.sqrt(z)) - 1)


@pytest.mark.parametrize("modes", [2, 3, 4])
def test_the_order_is_twice_the_modes(modes):
    rate = np.log2(error_on_lines(modes, 8, 4) / error_on_lines(modes, 8, 8))
    assert rate == pytest.approx(2 * modes, abs=0.15)


def test_six_modes_hold_at_the_longest_reach():
    assert error_on_lines(6, LONGEST_REACH, 1) < 1e-10


@pytest.mark.parametrize("choice", range(3))
def test_the_error_estimate_is_sharp_on_straight_lines(choice):
    modes, z = MODES[choice], 0.8
    estimate = truncation_error.py_func(choice, 2 * z ** (2 * modes + 1), z, False)
    assert 2 < estimate / error_on_lines(modes, z, 1) < 6


@pytest.mark.parametrize("scheme", [*map(legendre, MODES), FINITE_DIFFERENCE])
def test_the_adjoint_is_the_exact_derivative_of_the_scheme(scheme):
    _, slopes = run_scheme(scheme, CELLS)
    for place in [(0, 0), (1, 2), (2, 3)]:
        nudge = np.zeros(CELLS.shape)
        nudge[place] = 1e-5
        up, down = (run_scheme(scheme, CELLS + sign * nudge)[0] for sign in (1, -1))
        assert slopes[place] == pytest.approx((up - down) / 2e-5, rel=1e-8)


def test_finite_differences_are_the_papers():
    static = np.pad(CELLS.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    assert run_scheme(FINITE_DIFFERENCE, CELLS)[0] == pytest.approx(finite_differences(static, 0))
