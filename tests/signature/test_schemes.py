import numpy as np
import pytest
from scipy.special import i0

from marketloom.signature.solver.accuracy import LONGEST_REACH, MODES, SCHEMES, truncation_errors
from marketloom.signature.solver.schemes import FINITE_DIFFERENCE, TWO_MODES, legendre
from tests.signature.twin import finite_differences, run_scheme

CELLS = np.random.default_rng(0).normal(0, 0.7, (3, 4))


def error_on_lines(modes, z, parts):
    value, _ = run_scheme(legendre(modes), np.full((parts, parts), z / parts**2))
    return abs(value / i0(2 * np.sqrt(z)) - 1)


@pytest.mark.parametrize("modes", [2, 3, 4])
def test_the_order_is_twice_the_modes(modes):
    rate = np.log2(error_on_lines(modes, 8, 4) / error_on_lines(modes, 8, 8))
    assert rate == pytest.approx(2 * modes, abs=0.15)


def test_the_closed_form_for_two_modes_is_the_general_scheme():
    for ours, general in zip(
        *(run_scheme(s, CELLS) for s in (TWO_MODES, legendre(2))), strict=True
    ):
        assert ours == pytest.approx(general, rel=1e-13)


def test_six_modes_hold_at_the_longest_reach():
    assert error_on_lines(6, LONGEST_REACH, 1) < 1e-10


@pytest.mark.parametrize("modes", MODES[:3])
def test_the_error_estimate_is_sharp_on_straight_lines(modes):
    z = 0.8
    estimate, _ = truncation_errors(modes, 2 * z ** (2 * modes + 1), z)
    assert 2 < estimate / error_on_lines(modes, z, 1) < 6


@pytest.mark.parametrize("scheme", SCHEMES)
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
