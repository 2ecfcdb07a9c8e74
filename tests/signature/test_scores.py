import numpy as np
import pytest
import torch

from marketloom.core.errors import DataError, SettingError
from marketloom.signature import RBF, add_time, gram, mmd, paired, score, two_sample_test
from tests.signature.twin import brownian, gradient_error, leaf, oracle

pytestmark = pytest.mark.filterwarnings("ignore:Detected a non-contiguous")

X, Y = brownian(6, 9, 2), brownian(5, 7, 2, seed=1)


def off_diagonal_mean(matrix):
    return (matrix.sum() - matrix.trace()) / (len(matrix) * (len(matrix) - 1))


def slow_score(x, y):
    return off_diagonal_mean(oracle(x, x, 1.0)) - 2 * oracle(x, y, 1.0).mean()


def assert_agree(ours, truth, inputs):
    assert ours.item() == pytest.approx(truth.item(), abs=1e-9)
    assert gradient_error(ours, inputs, truth, inputs) < 1e-8


def test_score_and_mmd_follow_their_definitions():
    x, y = leaf(X), leaf(Y)
    assert_agree(score(x, y, RBF(), tolerance=1e-10), slow_score(x, y), (x, y))
    truth = slow_score(x, y) + off_diagonal_mean(oracle(y, y, 1.0))
    assert_agree(mmd(x, y, RBF(), tolerance=1e-10), truth, (x, y))


@pytest.mark.parametrize(("conditions", "samples"), [(1, 2), (11, 3), (3, 35)])
def test_each_condition_meets_only_its_own_path(conditions, samples):
    x, y = leaf(brownian(conditions, samples, 6, 2)), leaf(brownian(conditions, 6, 2, seed=1))
    truth = sum(slow_score(x[c], y[c : c + 1]) for c in range(conditions)) / conditions
    assert_agree(score(x, y, RBF(), tolerance=1e-10), truth, (x, y))


def test_the_true_law_scores_best():
    real = brownian(400, 12, 2, seed=9)
    scores = [score(brownian(400, 12, 2, volatility=v), real, RBF()) for v in (0.7, 1, 1.4)]
    assert np.argmin(scores) == 1


def test_paired_is_the_diagonal():
    assert paired(X[:5], Y, RBF()) == pytest.approx(gram(X[:5], Y, RBF()).diagonal(), rel=1e-4)


def test_results_come_back_as_they_went_in():
    assert type(score(X, Y)) is np.float64
    assert type(mmd(X.astype("f4"), Y.astype("f4"))) is np.float32
    assert gram(torch.tensor(X).float(), Y).dtype == torch.float64
    with torch.no_grad():
        assert score(leaf(X, torch.float32), Y.astype("f4")).dtype == torch.float32
    assert gram([[[0], [1]]]) == pytest.approx(2.2795853, rel=1e-4)


def test_awkward_arrays_are_read_and_left_alone():
    awkward = np.asfortranarray(X)[::-1]
    awkward.flags.writeable = False
    assert (gram(awkward, Y, RBF()) == gram(X[::-1].copy(), Y, RBF())).all()
    assert gram(leaf(Y), awkward).detach().numpy() == pytest.approx(gram(Y, X[::-1]), rel=1e-4)


@pytest.mark.parametrize("static", [None, RBF()])
@pytest.mark.parametrize("dyadic_order", [None, 1])
def test_a_one_point_path_gives_one(static, dyadic_order):
    point, y = leaf(X[:, 3:4]), leaf(Y)
    for pair in ((point, y), (y, point), (point, point)):
        values = gram(*pair, static, dyadic_order=dyadic_order)
        assert (values == 1).all()
        assert all(g.abs().max() < 1e-12 for g in torch.autograd.grad(values.sum(), pair))


def test_unequal_lengths_and_irregular_times():
    paths = [leaf(X[0, :4, 1:]), leaf(X[1, :, 1:])]
    times = [np.array([0, 0.1, 0.7, 1]), np.linspace(0, 1, 9) ** 2]
    timed = [torch.column_stack([torch.tensor(t), p]) for t, p in zip(times, paths, strict=True)]
    truth = torch.cat([oracle(path[None], Y, 1.0) for path in timed])
    assert_agree(gram(add_time(paths, times), Y, RBF(), tolerance=1e-11).sum(), truth.sum(), paths)


def with_value(paths, value):
    paths = paths.copy()
    paths[1, 2, 1] = value
    return paths


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gram(with_value(X, np.nan), Y), "x holds NaN"),
        (lambda: score(leaf(X), with_value(Y, np.inf), RBF()), "y holds NaN or infinity"),
        (lambda: gram(X[:0], Y), "x is empty"),
        (lambda: score(X, []), "y is empty"),
        (lambda: score(X, None), "y must hold paths"),
        (lambda: score(X[:1], Y), "x has one sample"),
        (lambda: score(X[:5, None], Y), "x has one sample"),
        (lambda: mmd(X, Y[:1]), "y has one sample"),
        (lambda: gram(X[0], Y), r"x must have shape \(paths, points, channels\)"),
        (lambda: gram(X, Y[..., :1]), "x has 2 channels but y has 1"),
        (lambda: gram([X[0], Y[0, :, :1]]), "differ in length only"),
        (lambda: gram(X.astype("f2")), "float32 or float64, not float16"),
        (lambda: gram(np.zeros((1, 8001, 1))), "8001 points"),
        (lambda: paired(X, Y), "equally many paths"),
        (lambda: score(X.reshape(2, 3, 9, 2), Y), "as many conditions"),
        (lambda: gram(np.zeros((1, 4000, 1)), dyadic_order=5), "too fine"),
        (lambda: two_sample_test(X, Y[:1]), "at least two paths"),
    ],
)
def test_bad_paths_are_refused_by_name(call, message):
    with pytest.raises(DataError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gram(X, tolerance=0), "tolerance must be from"),
        (lambda: gram(X.astype("f4"), tolerance=1e-9), "for float32 paths"),
        (lambda: gram(X, dyadic_order=-1), "dyadic_order must be"),
        (lambda: gram(X, static_kernel="rbf"), "static_kernel must be"),
        (lambda: gram(X, static_kernel=RBF), "static_kernel must be"),
        (lambda: two_sample_test(X, Y, permutations=0), "permutations must be"),
    ],
)
def test_bad_settings_are_refused_by_name(call, message):
    with pytest.raises(SettingError, match=message):
        call()


def test_the_two_sample_test_has_its_size_and_has_power():
    def p_values(volatility, runs):
        sets = (
            (
                brownian(30, 8, 2, seed=run),
                brownian(24, 8, 2, volatility=volatility, seed=500 + run),
            )
            for run in range(runs)
        )
        return np.array([two_sample_test(*s, RBF(), permutations=99).p_value for s in sets])

    same = p_values(1, 200)
    assert 0.05 <= np.mean(same <= 0.1) <= 0.15
    assert same.mean() == pytest.approx(0.5, abs=0.06)
    assert np.mean(p_values(2.5, 20) <= 0.05) >= 0.9


def test_the_two_sample_test_reports_the_mmd_and_follows_its_seed():
    first, again, other = (two_sample_test(X, Y, RBF(), seed=seed) for seed in (1, 1, 2))
    assert first.mmd == pytest.approx(mmd(X, Y, RBF()), abs=1e-4)
    assert two_sample_test(Y, X, RBF()).mmd == pytest.approx(first.mmd, abs=1e-4)
    assert (first.null == again.null).all()
    assert (first.null != other.null).any()
