import numpy as np
import pytest

from marketloom.calibration import OBJECTIVES, make_objective, objective_class
from marketloom.calibration.objectives.details import Details
from marketloom.core.days import returns, volumes
from marketloom.core.errors import SettingError
from marketloom.jobs.demo import simulated_days
from marketloom.signature import score
from tests.calibration.toy import Walk

WITHOUT_GAN = [name for name in OBJECTIVES if not objective_class(name).needs_gan]


def test_the_signature_objective_is_the_library_score_of_its_features():
    real, simulated = Walk().sample(9, seed=0), Walk(3.0).sample(7, seed=1)
    objective = make_objective("signature", real)
    expected = score(objective.features(simulated), objective.real)
    assert objective.scores(simulated).mean() == pytest.approx(expected, rel=1e-3)


def test_the_score_slopes_toward_the_truth_from_far_away():
    objective = make_objective("signature", Walk().sample(48, seed=0))
    sizes = 2.0 * np.array([1e-4, 1e-2, 0.3, 0.8, 1, 1.25, 3, 1e2, 1e4])
    scores = [objective.scores(Walk(size).sample(32, seed=1)).mean() for size in sizes]
    assert np.sign(np.diff(scores)).tolist() == [-1] * 4 + [1] * 4


@pytest.mark.parametrize("name", WITHOUT_GAN)
def test_a_score_from_two_paths_is_unbiased(name):
    objective = make_objective(name, Walk().sample(48, seed=0))
    paths = Walk(2.2).sample(400, seed=1)
    pairs = [objective.scores(paths[i : i + 2]).mean() for i in range(0, 400, 2)]
    assert np.mean(pairs) == pytest.approx(
        objective.scores(paths).mean(), abs=3 * np.std(pairs) / 200**0.5
    )


def test_details_average_to_the_statistics_of_the_whole_day():
    days = simulated_days({}, 4, seed=0).paths.points(slice(0, 355))
    details = {name: rows.mean(axis=1) for name, rows in Details.of(days)(days).items()}
    assert list(details)[:2] == ["volatility", "volume"]
    assert np.exp(details["volume"]) == pytest.approx(volumes(days).mean(axis=1))
    assert np.exp(2 * details["volatility"]) == pytest.approx((returns(days) ** 2).mean(axis=1))
    assert details["unchanged bars"] == pytest.approx((returns(days) == 0).mean(axis=1))


def test_an_unknown_objective_or_a_needless_gan_is_refused():
    real = Walk().sample(8, seed=0)
    with pytest.raises(SettingError, match="objective must be one of signature, "):
        make_objective("signatures", real)
    with pytest.raises(SettingError, match="uses no GAN"):
        make_objective("moments", real, gan="folder")
