import numpy as np
import pytest

from marketloom import calibrate
from marketloom.calibration import estimate
from marketloom.calibration.search.surrogate import Surrogate
from marketloom.core.errors import ModelError, SettingError
from marketloom.core.paths import Paths
from tests.calibration.toy import RANGES, TRUTH, Walk, trials_of

REAL = Walk().sample(64, seed=1)


def fitted(model=Walk, vary=RANGES, data=REAL, **options):
    return calibrate(data, model=model, vary=vary, budget=600, **options)


def test_intervals_cover_the_truth_and_estimates_are_close():
    found = [estimate(trials_of(objective="moments", seed=s), budget=400) for s in range(10)]
    errors = np.array([[each.values[name] - TRUTH[name] for name in TRUTH] for each in found])
    assert (np.median(np.abs(errors), axis=0) < [0.04, 0.03]).all()
    ends = np.array([[each.intervals[name] for name in TRUTH] for each in found])
    covered = (ends[..., 0] <= [*TRUTH.values()]) & (ends[..., 1] >= [*TRUTH.values()])
    assert covered.mean() >= 0.75
    assert (np.median(np.ptp(ends, axis=2), axis=0) < [0.15, 0.12]).all()


def test_a_parameter_with_no_effect_is_named_and_the_others_are_found():
    result = fitted(vary=RANGES | {"idle": (0.0, 1.0)})
    assert result["findings"]["not_pinned_down"] == ["idle"]
    assert result["findings"]["fits"]
    assert result.model.sigma == pytest.approx(TRUTH["sigma"], rel=0.05)
    assert "cannot pin down idle" in repr(result)


def test_a_truth_outside_the_range_is_at_the_edge_and_nothing_fits():
    result = fitted(vary={"sigma": (3.0, 30.0)})
    assert result["parameters"]["sigma"] == pytest.approx(3.0, rel=0.02)
    assert result["findings"]["at_edge"] == {"sigma": "low"}
    assert "Nothing in the range fits" in result.html


def test_a_wrong_model_does_not_fit_though_no_edge_is_reached():
    findings = fitted(vary={"sigma": (0.2, 20.0)}, data=Walk(phi=0.5).sample(64, seed=1))[
        "findings"
    ]
    assert not findings["fits"]
    assert not findings["at_edge"]


def test_a_grid_gives_a_cell_and_an_interval_no_finer_than_its_cells():
    vary = {"sigma": [1.0, 2.0, 4.0], "phi": [-0.6, -0.3, 0.0, 0.3]}
    result = fitted(vary=vary, search="grid")
    assert result["parameters"] == TRUTH
    assert result["intervals"]["sigma"] == pytest.approx([2**0.5, 8**0.5])
    assert result["landscape"]["scores"][1][1] == 0
    with pytest.raises(SettingError, match="needs --search grid"):
        fitted(vary=vary)


def test_other_parameters_make_up_for_a_rounded_one():
    def crowd(count: int, size: NotImported):  # noqa: F821
        return Walk(count * size, count / 5 - 1)

    result = fitted(crowd, {"count": (1, 9), "size": (0, 3)})
    assert result["parameters"]["count"] in (3, 4)
    steps = [
        np.diff(paths.values, axis=1).std() for paths in (result.model.sample(64, seed=1), REAL)
    ]
    assert steps[0] == pytest.approx(steps[1], rel=0.05)


def test_the_start_is_kept_if_the_search_ends_somewhere_worse(monkeypatch):
    monkeypatch.setattr(Surrogate, "best", lambda _: np.full(2, 0.9))
    found = estimate(trials_of(), TRUTH, budget=200)
    assert found.values == pytest.approx(TRUTH)
    assert found.gain == 0


def test_candidates_that_crash_or_give_nan_are_counted_and_skipped():
    def fragile(sigma, phi):
        return Walk(sigma if phi < 0.1 else np.nan, phi) if sigma < 3 else 1 / 0

    result = fitted(fragile)
    assert result["search"]["skipped"] > 3
    assert result["parameters"] == pytest.approx(TRUTH, abs=0.1)
    assert "failed and were skipped" in result.html


def test_a_model_that_fails_at_random_is_still_calibrated():
    class Flaky(Walk):
        def sample(self, n, *, seed):
            return super().sample(n, seed=seed) if seed % 5 else 1 / 0

    assert fitted(Flaky)["parameters"] == pytest.approx(TRUTH, abs=0.1)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda sigma: Walk(sigma), "unexpected keyword argument 'phi'"),
        (lambda sigma, phi: np.zeros(3), "no attribute 'sample'"),
        (lambda sigma, phi: Walk(np.nan), "NaN"),
    ],
)
def test_a_model_that_never_works_gives_its_cause(model, cause):
    with pytest.raises(ModelError, match=cause):
        fitted(model)


def test_paths_of_another_length_are_refused():
    short = Paths(REAL.values[:, :50], np.arange(50), REAL.channels)
    with pytest.raises(ModelError, match=r"97 points.*50 points"):
        fitted(data=short)


class Counted:
    """Builds `Walk`s, until the user interrupts."""

    __name__ = "Walk"

    def __init__(self, limit=np.inf, factor=1.0):
        self.calls, self.limit, self.factor = 0, limit, factor

    def __call__(self, sigma, phi):
        self.calls += 1
        if self.calls > self.limit:
            raise KeyboardInterrupt
        return Walk(sigma * self.factor, phi)


@pytest.mark.parametrize(("earlier_factor", "reuses"), [(1.0, True), (1.01, False)])
def test_an_interrupted_run_resumes_unless_the_model_changed(tmp_path, earlier_factor, reuses):
    straight, resumed, out = Counted(), Counted(), tmp_path / "fit"
    expected = fitted(straight)
    with pytest.raises(KeyboardInterrupt):
        fitted(Counted(120, earlier_factor), out=out)
    assert not out.exists()
    max((tmp_path / ".fit.checkpoints").iterdir()).write_bytes(b"cut short")
    assert fitted(resumed, out=out).content == expected.content
    assert (resumed.calls < straight.calls - 40) == reuses
    assert [path.name for path in tmp_path.iterdir()] == ["fit"]
