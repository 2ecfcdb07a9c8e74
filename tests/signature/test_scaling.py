import numpy as np
import pytest
import torch

from marketloom.signature.scaling import Scaling, Whitening

NORMALS = np.random.default_rng(0).standard_normal((4000, 3))
MIXED = NORMALS @ [[1, 20, 0], [0, 10, 0.1], [0, 0, 0.1]] + [5, -300, 0]


@pytest.mark.parametrize(
    ("points", "spread"), [("each", [[1], [7]]), ("pooled", [5]), ("widest", [7])]
)
def test_a_spread_is_taken_around_the_mean_path(points, spread):
    scaling = Scaling.fit(np.array([[[1], [107]], [[-1], [93]]]), points=points)
    assert scaling.centre.tolist() == [[0], [100]]
    assert scaling.spread.tolist() == spread


def test_what_never_varies_is_ignored_or_counted_in_the_finest_unit():
    real, other = np.full((7, 1), 0.1), np.array([[0.3]])
    assert Scaling.fit(real)(other) == 0
    assert Scaling.fit(real, finest=0.01)(other) == pytest.approx(20)


def test_whitening_decorrelates_and_leaves_the_first_statistic_its_meaning():
    white = Whitening.fit(MIXED, prior=0)(MIXED)
    assert white.T @ white / len(white) == pytest.approx(np.eye(3), abs=1e-9)
    assert white == pytest.approx(NORMALS, abs=0.15)


def test_few_paths_shrink_the_correlations():
    twins = NORMALS[:9, [0, 0]]
    unmix = Whitening.fit(twins).unmix
    assert np.linalg.inv(unmix.T @ unmix)[0, 1] == pytest.approx(9 / (9 + 1))


def test_torch_agrees_with_numpy_and_has_gradients():
    whiten, values = Whitening.fit(torch.tensor(MIXED)), torch.tensor(MIXED[:4])
    assert whiten(values).numpy() == pytest.approx(Whitening.fit(MIXED)(MIXED[:4]))
    assert torch.autograd.gradcheck(whiten, values.requires_grad_())
