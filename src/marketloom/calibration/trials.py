"""Try candidates: simulate and score them on the workers, skip failures, and keep checkpoints."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from marketloom.calibration.objectives import Objective
from marketloom.calibration.space import Space, Values
from marketloom.core.checks import check_seed
from marketloom.core.cluster import Workers
from marketloom.core.days import are_days, built_like
from marketloom.core.errors import MarketloomError, ModelError
from marketloom.core.model import Model
from marketloom.core.paths import Paths
from marketloom.core.progress import Advance, log

Build = Callable[..., Model]
Job = tuple[Values, int, int]
Outcome = np.ndarray | str

BATCH = 12

_AHEAD_PER_SLOT = 32


@dataclass(frozen=True)
class Simulator:
    """Paths of `build(**values)`, in the form of the real paths `like`."""

    build: Build
    like: Paths

    def __call__(self, values: Values, count: int, seed: int) -> Paths:
        paths, like = self.build(**values).sample(count, seed=seed), self.like
        if not isinstance(paths, Paths) or len(paths) != count:
            raise ModelError(f"sample({count}) must give Paths with {count} paths")
        paths = built_like(paths, like) if are_days(like) else paths.select(like.channels)
        if paths.values.shape[1:] != like.values.shape[1:]:
            raise ModelError(f"the model gives {paths}, unlike the data's {like}")
        if not np.isfinite(paths.values).all():
            raise ModelError("the paths hold NaN or infinity")
        return paths


class Trials:
    """Everything that one calibration simulates. Its seeds follow from `seed` alone.

    Attributes:
        tried, days: how many candidates and days have been simulated.
        skipped: why each failed candidate failed.
        advance: told of each finished day.
    """

    def __init__(
        self,
        build: Build,
        space: Space,
        real: Paths,
        objective: Objective,
        *,
        seed: int = 0,
        workers: Workers | None = None,
        checkpoints: Path | None = None,
    ) -> None:
        self.space, self.real, self.objective = space, real, objective
        self._simulate = Simulator(build, real[:1])
        self.random = np.random.default_rng([check_seed(seed), *b"calibration"])
        self.tried = self.days = 0
        self.skipped: list[str] = []
        self.advance: Advance = lambda steps=1, note="": None
        self._workers, self._checkpoints = workers or Workers(), checkpoints
        self._resumed = False

    def fresh_seed(self) -> int:
        """A seed that has not been used, small enough for any model."""
        return int(self.random.integers(2**32))

    def scores(self, points: np.ndarray, days: int, repeats: int = 1) -> np.ndarray:
        """(repeat and point, real path) scores, NaN where a point fails.

        The points of one repeat share their random numbers.
        """
        seeds = [self.fresh_seed() for _ in range(repeats)]
        jobs = [(self.space.values(point), days, seed) for seed in seeds for point in points]
        failed = np.full(len(self.real), np.nan)
        outcomes = self._run(self.objective.scores, jobs)
        return np.array([failed if isinstance(found, str) else found for found in outcomes])

    def features(self, points: np.ndarray, days: int) -> tuple[np.ndarray, np.ndarray]:
        """The points that work, and their (point, day, ...) features. Each has its own seed."""
        jobs = [(self.space.values(point), days, self.fresh_seed()) for point in points]
        outcomes = self._run(self.objective.features, jobs)
        works = [not isinstance(found, str) for found in outcomes]
        features = np.array([found for found in outcomes if not isinstance(found, str)])
        return points[works], features.reshape(-1, days, *self.objective.real.shape[1:])

    def paths(self, point: np.ndarray, count: int) -> Paths:
        """About `count` fresh paths at one point, less those of any batch that fails."""
        values = self.space.values(point)
        jobs = [(values, BATCH, self.fresh_seed()) for _ in range(count // BATCH)]
        parts = [found for found in self._run(_values, jobs) if not isinstance(found, str)]
        if len(parts) < len(jobs) / 4:
            raise ModelError(
                f"the best fit, {values}, mostly fails on fresh seeds: {self.skipped[-1]}"
            )
        times = self.real.times
        return Paths(np.concatenate(parts), np.atleast_2d(times)[0], self.real.channels)

    def none_worked(self) -> ModelError:
        return ModelError(
            f"{len(self.skipped):,} of {self.tried:,} candidates failed, too many to go on; "
            f"check the model and the ranges. The first: {self.skipped[0]}"
        )

    def _run(self, measure: Callable[[Paths], np.ndarray], jobs: Sequence[Job]) -> list[Outcome]:
        attempt = partial(_attempt, self._simulate, measure)
        files = [self._checkpoint(measure, job) for job in jobs]
        outcomes = self._recalled(attempt, jobs, files)
        fresh = self._workers.map(
            attempt, jobs[len(outcomes) :], ahead=_AHEAD_PER_SLOT * self._workers.slots
        )
        self.advance(sum(days for _, days, _ in jobs[: len(outcomes)]))
        for outcome in fresh:
            if file := files[len(outcomes)]:
                np.save(file, outcome)
            self.advance(jobs[len(outcomes)][1])
            outcomes.append(outcome)
        self.tried += len(jobs)
        self.days += sum(days for _, days, _ in jobs)
        self.skipped += [outcome for outcome in outcomes if isinstance(outcome, str)]
        return outcomes

    def _checkpoint(self, measure: Callable[[Paths], np.ndarray], job: Job) -> Path | None:
        if self._checkpoints is None:
            return None
        name = hashlib.sha256(repr((measure.__name__, job)).encode()).hexdigest()[:24]
        return self._checkpoints / f"{name}.npy"

    def _recalled(
        self, attempt: Callable[[Job], Outcome], jobs: Sequence[Job], files: Sequence[Path | None]
    ) -> list[Outcome]:
        """What an interrupted run left of these jobs, if one of them still gives the same.

        That catches a change of data, settings or code, which no record of the arguments could.
        """
        outcomes: list[Outcome] = []
        for file in filter(None, files):
            try:
                saved = np.load(file)
            except OSError, ValueError, EOFError:
                break
            outcomes.append(saved if saved.ndim else str(saved))
        probe = next((i for i, found in enumerate(outcomes) if not isinstance(found, str)), None)
        if probe is None:
            return []
        if not np.array_equal(next(self._workers.map(attempt, [jobs[probe]])), outcomes[probe]):
            return []
        if not self._resumed:
            self._resumed = True
            log.info("Resuming an interrupted calibration.")
        return outcomes


def _values(paths: Paths) -> np.ndarray:
    return paths.values


def _attempt(simulate: Simulator, measure: Callable[[Paths], np.ndarray], job: Job) -> Outcome:
    """The measure of a candidate's days, or why there is none. A model may raise anything."""
    try:
        with np.errstate(all="ignore"):
            found = measure(simulate(*job))
    except MemoryError, ImportError:
        raise
    except Exception as error:
        kind = "" if isinstance(error, MarketloomError) else f"{type(error).__name__}: "
        return kind + " ".join(str(error).split())
    return found if np.isfinite(found).all() else "the score is not finite"
