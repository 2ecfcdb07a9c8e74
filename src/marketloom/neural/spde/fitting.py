"""Fit a Neural SPDE to the windows of a field."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from marketloom.core.checks import check_whole
from marketloom.core.errors import SettingError
from marketloom.core.grid import Grid
from marketloom.core.paths import Paths
from marketloom.neural.checkpoint import Checkpoint
from marketloom.neural.optimiser import Diverged, Optimiser
from marketloom.neural.spde.linear import linear_model
from marketloom.neural.spde.model import NeuralSPDE
from marketloom.neural.spde.network import initial_weights
from marketloom.neural.spde.objective import KERNELS, Objective
from marketloom.neural.spde.scales import Ranks, fit_scale
from marketloom.neural.spde.tensors import solve_tensors
from marketloom.neural.spde.windows import Windows
from marketloom.neural.threads import one_thread
from marketloom.neural.training import Record, Schedule, Validation, train
from marketloom.neural.weights import Weights
from marketloom.scenarios.calendar import Calendar, seconds
from marketloom.scenarios.correlation import square_root

_RATE = 0.01
# Weight decay is a prior, so it counts for less the more independent windows there are.
_DECAY, _MOST_DECAY = 100.0, 10.0
# Decay would erase the features that the random first layer offers.
_UNDECAYED = ("inner", "place")
_WINDOWS, _SAMPLES = 32, 4
_TRAINING_SHARE, _VALIDATION_BLOCKS = 0.85, 12
_STEPS_A_CHECK, _MOST_CHECKS = 50, 20
_SCALING_WINDOWS = 1024
_KEPT_EVENTS = 1_000_000


@dataclass(frozen=True)
class Plan:
    """The static `kernel`, the most `steps`, the state's `hidden` fields, the network's `width`."""

    kernel: str = "id"
    steps: int = 1000
    hidden: int = 4
    width: int = 16

    def __post_init__(self) -> None:
        if self.kernel not in KERNELS:
            raise SettingError(f"--kernel must be {', '.join(KERNELS)}, not {self.kernel!r}")
        check_whole("steps", self.steps, 1, 10**6)
        check_whole("hidden", self.hidden, 2, 16)
        check_whole("width", self.width, 1, 128)


def fit_spde(
    field: Paths,
    windows: Windows,
    plan: Plan,
    seed: int = 0,
    checkpoints: Path | None = None,
    device: str = "cpu",
) -> tuple[NeuralSPDE, Record]:
    """Train on `windows` of `field`. The last of them decide when to stop."""
    random, grid = np.random.default_rng(seed), Grid.of(field.channels)
    scale = fit_scale(windows.rows, grid.book, positive=field.values.min() > 0)
    scores, events = scale.history(windows.rows, random)
    weights = initial_weights(len(grid), plan.hidden, plan.width, random)
    weights |= linear_model(scores, events, windows.steps)
    with one_thread():
        learner = SpdeLearner(windows, scores, events, weights, plan.kernel, device)
        run = (scores, windows.starts, windows.length, plan, seed)
        schedule = Schedule(
            plan.steps, checks=int(np.clip(plan.steps // _STEPS_A_CHECK, 1, _MOST_CHECKS))
        )
        checkpoint = Checkpoint.of(checkpoints, *run) if checkpoints else None
        record = train(learner, schedule, seed, checkpoint)
    weights = learner.model.arrays()
    first, seen = scores[windows.starts], windows.rows[windows.starts]
    patterns = 1 if events.all() else _KEPT_EVENTS // (windows.length * len(grid))
    weights |= {
        "anchor": np.array([np.zeros(len(grid)), np.ones(len(grid))], np.float32),
        "first_fixed": np.where(np.ptp(seen, axis=0) == 0, seen[0], np.nan),
        "first_mean": first.mean(axis=0),
        "first_root": square_root(np.cov(first.T)),
        "move_root": square_root(np.cov(np.diff(scores, axis=0)[windows.steps].T)),
        "events": events[windows.spread(patterns)[:, 1:]],
    }
    model = NeuralSPDE(grid, scale, weights, *_clock(field), windows.length, grid)
    return model.anchored(seed) if isinstance(scale, Ranks) else model, record


def _clock(field: Paths) -> tuple[Calendar, float | None]:
    """The data's calendar, and its last instant if it has dates."""
    step = float(np.median(np.diff(field.times)).round(6))
    if field.dates is None:
        return Calendar(step), None
    stamps = seconds(field.stamps())
    return Calendar.of(stamps.ravel(), step) if len(field) == 1 else Calendar(step), stamps.max()


class Generator(Weights):
    """Draws fields of scores, differentiably."""

    def forward(self, first: Tensor, events: Tensor, random: np.random.Generator) -> Tensor:
        """(time, position, window, sample) fields, from each window's first field."""
        first = first.repeat_interleave(_SAMPLES, dim=-1)
        fields = solve_tensors(self.tensors(), first, events, random)
        if not fields[-1].isfinite().all():
            raise Diverged("the fields are not finite")
        return fields.unflatten(-1, (-1, _SAMPLES))


class SpdeLearner:
    """The generator with its loss."""

    def __init__(
        self,
        windows: Windows,
        scores: np.ndarray,
        events: np.ndarray,
        weights: Mapping[str, np.ndarray],
        kernel: str,
        device: str = "cpu",
    ) -> None:
        self.training, self.validation = windows.split(_TRAINING_SHARE)
        self.scores, self.events = scores.astype(np.float32), events
        self.model = Generator(weights).to(device, torch.float32)
        named = self.model.tensors()
        spans = self.training.spread(_SCALING_WINDOWS)
        usual = self._batch(self.scores, spans), self._batch(self.events, spans[:, 1:])
        self.objective = Objective(kernel, named, *usual)
        independent = len(self.training.steps) / (windows.length - 1)
        decay = min(_DECAY / independent, _MOST_DECAY)
        decays = [(weight, 0 if name in _UNDECAYED else decay) for name, weight in named.items()]
        self.optimiser = Optimiser(decays, _RATE)
        self.parts = {"optimiser": self.optimiser}

    def step(self, random: np.random.Generator) -> float:
        spans = self.training.spans(random.integers(len(self.training), size=_WINDOWS))
        return self.optimiser.descend(self._loss(self.model, spans, random))

    def validate(self, model: torch.nn.Module) -> Validation:
        numbers = np.linspace(0, len(self.validation) - 1, _VALIDATION_BLOCKS * _WINDOWS)
        spans = self.validation.spans(numbers.round().astype(int)) + len(self.training.rows)
        # The same noise at every check, so that only the weights differ.
        blocks = enumerate(np.split(spans, _VALIDATION_BLOCKS))
        scores = [self._loss(model, block, np.random.default_rng(n)).item() for n, block in blocks]
        return Validation(np.array(scores))

    def _loss(
        self, model: torch.nn.Module, spans: np.ndarray, random: np.random.Generator
    ) -> Tensor:
        # As in sampling, each sample takes its events from some other window.
        others = self.training.spans(
            random.integers(len(self.training), size=len(spans) * _SAMPLES)
        )
        real, events = self._batch(self.scores, spans), self._batch(self.events, others[:, 1:])
        return self.objective(model(real[0], events, random), real)

    def _batch(self, rows: np.ndarray, spans: np.ndarray) -> Tensor:
        """These rows as (time, position, window), on the model's device."""
        picked = torch.from_numpy(rows[spans].transpose(1, 2, 0).copy())
        return picked.to(next(self.model.parameters()).device)
