"""Sizes that the interpreter cannot bear, at which a race between threads would show."""

import pytest
import torch

from marketloom.signature import RBF, gram, score
from tests.gpu.agreement import assert_agrees
from tests.signature.twin import brownian

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("lengthscale", [None, 1.0, 0.4])
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.float32, 1e-2), (torch.float32, 1e-4), (torch.float64, 1e-7)]
)
def test_values_and_gradients_meet_the_tolerance(gpu, dtype, tolerance, lengthscale):
    settings = {"static_kernel": lengthscale and RBF(lengthscale), "tolerance": tolerance}
    for paths, points, channels in (200, 5, 2), (70, 17, 3), (40, 64, 3), (9, 24, 40), (3, 200, 2):
        for volatility in 0.1, 1, 3:
            x, y = (
                brownian(paths, points + seed, channels, volatility=volatility, seed=seed)
                for seed in range(2)
            )
            assert_agrees(gpu, gram, x, y, dtype=dtype, **settings)


@pytest.mark.parametrize(("paths", "points"), [(128, 64), (300, 16), (3, 2000)])
def test_scores_of_many_pairs_and_of_long_ones(gpu, paths, points):
    x, y = (brownian(paths, points, 3, seed=seed) for seed in range(2))
    assert_agrees(gpu, score, x, y, dtype=torch.float32, static_kernel=RBF())
