import numpy as np
import pytest
import torch
from safetensors.numpy import load, save

from marketloom.core.errors import DataError, SettingError
from marketloom.signature import Lift, add_basepoint, add_time, add_variation, gram, lead_lag
from tests.signature.twin import brownian, leaf

PATH = np.array([[[1.0], [3.0], [2.0]]])
REAL = brownian(50, 21, 3)[..., 1:] * [0.01, 300] + np.linspace(0, 1, 21)[:, None] * [0, 1e4]


@pytest.mark.parametrize("convert", [np.asarray, torch.tensor])
@pytest.mark.parametrize(
    ("lift", "expected"),
    [
        (add_time, [[0, 1], [0.5, 3], [1, 2]]),
        (lambda path: add_time(path, [2, 3, 7]), [[2, 1], [3, 3], [7, 2]]),
        (add_basepoint, [[0], [1], [3], [2]]),
        (lead_lag, [[1, 1], [3, 1], [3, 3], [2, 3], [2, 2]]),
        (add_variation, [[1, 0], [3, 2], [2, 3]]),
    ],
)
def test_each_lift(lift, expected, convert):
    assert lift(convert(PATH)).tolist() == [expected]


def test_each_lift_shows_what_the_signature_missed():
    def distance(x, y):
        return (gram(x) + gram(y) - 2 * gram(x, y)).item()

    line, detour = np.array([[[0.0], [0.5], [1.0]]]), np.array([[[0.0], [1.5], [1.0]]])
    assert distance(line, detour + 1) == pytest.approx(0, abs=1e-3)
    assert distance(add_basepoint(line), add_basepoint(line + 1)) > 0.1
    for lift in (add_time, lead_lag, add_variation):
        assert distance(lift(line), lift(detour)) > 0.1


def test_real_paths_come_out_centred_and_scaled():
    lifted = Lift.fit(REAL, points=6)(REAL)
    assert lifted.shape == (50, 6, 5)
    assert lifted[0, :, 0] == pytest.approx(np.linspace(0, 1, 6))
    assert lifted[..., 1:].mean(0) == pytest.approx(0, abs=1e-12)
    assert lifted[..., 1:].std(0).max(0) == pytest.approx(0.5)


def test_units_do_not_matter():
    other = REAL * [1000, 0.1] + 5000
    assert Lift.fit(other)(other) == pytest.approx(Lift.fit(REAL)(REAL), abs=1e-8)


def test_variation_keeps_the_volatility_that_thinning_hides():
    jagged = REAL.copy()
    jagged[:, 1::2, 0] += 0.01
    lift = Lift.fit(REAL, points=11, variation=[0], time=False)
    change = lift(jagged) - lift(REAL)
    assert (change[..., :2] == 0).all()
    assert (change[:, -1, 2] > 1).all()


def test_one_path_and_constant_channels_give_finite_scales():
    real = np.dstack([REAL[:1], np.full((1, 21), 0.1)])
    assert abs(Lift.fit(real)(real * 1.1)).max() < 2


def test_irregular_times_share_one_scale():
    times = 100 + np.arange(21) ** 2 * np.linspace(1, 3, 50)[:, None]
    assert Lift.fit(REAL, times)(REAL, times)[[0, -1], -1, 0] == pytest.approx([0.5, 1.5])


def test_torch_agrees_with_numpy_and_has_gradients():
    lift = Lift.fit(REAL, points=5, lead_lag=True, basepoint=True)
    batch = REAL[:4].reshape(2, 2, 21, 2)
    assert lift(leaf(batch)).detach().numpy() == pytest.approx(lift(batch))
    assert lift(leaf(batch, torch.float32)).dtype == torch.float32
    assert torch.autograd.gradcheck(lift, leaf(REAL[:1]), eps=1e-7, atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"variation": False, "time": False, "lead_lag": True}])
def test_a_lift_survives_a_model_folder(options):
    lift = Lift.fit(REAL, **options)
    restored = Lift.from_arrays(load(save(lift.to_arrays("lift."))), "lift.")
    assert (restored(REAL) == lift(REAL)).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Lift.fit(REAL)(REAL[:, :9]), DataError, r"fitted to \(21, 2\)"),
        (lambda: Lift.fit(REAL * np.nan), DataError, "NaN"),
        (lambda: Lift.fit(REAL, -np.arange(21)), DataError, "backwards"),
        (lambda: Lift.fit(REAL, np.arange(21))(REAL), DataError, "fitted with times"),
        (lambda: Lift.fit(REAL)(REAL, np.arange(21)), DataError, "fitted without times"),
        (lambda: Lift.fit(REAL, points=1), SettingError, "points"),
        (lambda: Lift.fit(REAL, variation=[2]), SettingError, "variation"),
        (lambda: Lift.fit(REAL, size=[1, 1]), SettingError, "size"),
        (lambda: add_time(REAL, [0, 1]), DataError, "do not fit"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
