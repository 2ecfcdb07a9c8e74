import numpy as np
import pytest

from marketloom.calibration import objective_class
from marketloom.calibration.search.surrogate import Region, Surrogate


class Linear(objective_class("moments")):
    """Features that are `point @ slopes` plus noise."""

    def __init__(self, slopes, truth, random):
        self.real = truth @ slopes + random.normal(size=(50, slopes.shape[1]))


def test_the_surrogate_solves_a_linear_model_as_least_squares_does():
    random = np.random.default_rng(0)
    slopes, truth = random.normal(size=(2, 5)) * 10, np.array([0.45, 0.6])
    objective, points = Linear(slopes, truth, random), random.uniform(0.2, 0.8, (300, 2))
    features = (points @ slopes)[:, None] + random.normal(size=(300, 8, 5))
    surrogate = Surrogate(objective, Region(np.full(2, 0.5), 0.3 * np.eye(2)), points, features)

    covariance = np.linalg.inv(slopes @ slopes.T)
    error = np.sqrt(covariance.diagonal() / 50)
    exact = covariance @ slopes @ objective.real.mean(axis=0)
    assert (np.abs(surrogate.best() - exact) < error).all()
    weights = random.multinomial(50, np.full(50, 0.02), 300) / 50
    assert surrogate.resampled(weights, random).std(axis=0) == pytest.approx(error, rel=0.25)
    assert 0.3**2 * surrogate.one_day_covariance().diagonal() == pytest.approx(
        covariance.diagonal(), rel=0.25
    )


@pytest.mark.parametrize("edge", [0.0, 1.0])
def test_holding_coordinates_at_their_best_moves_no_other(edge):
    """One is at the edge of its range, as a count is when the model cannot match the data."""
    random = np.random.default_rng(0)
    centre, truth = np.array([edge, 0.5, 0.5, 0.5]), np.array([1.2 * edge - 0.1, 0.5, 0.5, 0.5])
    for _ in range(100):
        region = Region(centre, np.linalg.qr(random.normal(size=(4, 4)))[0] * [0.1, 0.2, 0.3, 0.4])
        slopes = random.normal(size=(4, 8)) * 30
        points = region.points(random.uniform(-1, 1, (40, 4)))
        objective = Linear(slopes, truth, random)
        features = (points @ slopes)[:, None] + random.normal(size=(40, 3, 8))
        surrogate = Surrogate(objective, region, points, features)
        best = surrogate.best()
        for count in range(1, 5):
            fixed = {0: edge} | {index: best[index] for index in range(1, count)}
            assert surrogate.best(fixed) == pytest.approx(best, abs=1e-3)
