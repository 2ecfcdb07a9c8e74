"""The training loop of every neural model: averaging, early stopping, resuming and recovery.

Averaging: after step t the average moves by 6 / (t + 6) toward the weights, which weighs step t by
about t^5: mostly the last third of any run, wherever it stops.

Early stopping: the average is scored on later data at regular checks. A check is *worse* if it
trails the best one by over two standard errors, judged across blocks of that data. The model kept
is the latest that is not worse, since picking the very lowest of noisy scores would discard
training for luck. Several worse checks in a row end the run, as do two in a row that reach a goal.

Recovery: a step that is not finite takes the run back to the last check, at half the rate.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch

from marketloom.core.errors import ModelError
from marketloom.core.progress import log, progress
from marketloom.neural.checkpoint import Checkpoint
from marketloom.neural.optimiser import Diverged, Optimiser

_AVERAGE_POWER = 5
_WARM_SHARE, _FINAL_RATE = 0.02, 0.1
_MOST_RECOVERIES = 3


class Validation(NamedTuple):
    """A score (lower is better) for each block of the validation data, and anything to record."""

    blocks: np.ndarray
    measures: Mapping[str, float] = {}


class Learner(Protocol):
    """A model with its loss.

    Attributes:
        model: the module that is averaged and kept.
        parts: the optimisers, and any other module that training changes, such as a critic.
    """

    @property
    def model(self) -> torch.nn.Module: ...

    @property
    def parts(self) -> Mapping[str, torch.nn.Module]: ...

    def step(self, random: np.random.Generator) -> float:
        """Update the model and return the loss. Draw from `random`, or Torch's seeded default."""

    def validate(self, model: torch.nn.Module) -> Validation:
        """Judge `model`, the average of the weights so far."""


@dataclass(frozen=True)
class Schedule:
    """`steps` in all, with `checks` validations; `patience` worse ones in a row stop the run.

    So do two in a row that score `goal` or less. No check up to step `least` counts as the best,
    or toward the goal.
    """

    steps: int
    checks: int = 20
    patience: int = 4
    least: int = 0
    goal: float = -np.inf

    def rate(self, step: int) -> float:
        """The share of the full learning rate: a short rise, then a steady fall."""
        done = (step + 1) / self.steps
        return min(done / _WARM_SHARE, 1 - (1 - _FINAL_RATE) * done)

    def reached(self, record: Record) -> bool:
        """Whether the last two checks met the goal."""
        checks = zip(record.steps, record.validation_loss, strict=True)
        return [loss <= self.goal for step, loss in checks if step > self.least][-2:] == [True] * 2

    def over(self, record: Record) -> bool:
        """Whether the run has ended, for any reason."""
        spent = record.step >= self.steps or record.worse_checks >= self.patience
        return spent or self.reached(record)


@dataclass
class Record:
    """How training went. The lists have an entry for each check."""

    steps: list[int] = field(default_factory=list)
    training_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    measures: list[dict[str, float]] = field(default_factory=list)
    best_blocks: list[float] = field(default_factory=list)
    kept_step: int = 0
    recoveries: int = 0

    @property
    def step(self) -> int:
        return self.steps[-1] if self.steps else 0

    @property
    def worse_checks(self) -> int:
        return sum(step > self.kept_step for step in self.steps)

    def report(self) -> dict[str, Any]:
        """The losses, as a fit's result holds them."""
        curves = {"training": self.training_loss, "validation": self.validation_loss}
        losses = {name: {"step": self.steps, "loss": loss} for name, loss in curves.items()}
        return {"losses": losses, "best_step": self.kept_step}

    def add(self, step: int, loss: float, check: Validation, early: bool = False) -> None:
        """Note a check, and keep it unless it is worse. An `early` one replaces the best."""
        blocks = check.blocks
        if early or not self.steps or blocks.mean() <= np.mean(self.best_blocks):
            self.best_blocks = blocks.tolist()
        excess = blocks - self.best_blocks
        if excess.mean() <= 2 * excess.std() / np.sqrt(max(len(blocks) - 1, 1)):
            self.kept_step = step
        self.steps.append(step)
        self.training_loss.append(loss)
        self.validation_loss.append(float(blocks.mean()))
        self.measures.append(dict(check.measures))


def train(
    learner: Learner, schedule: Schedule, seed: int, checkpoint: Checkpoint | None = None
) -> Record:
    """Train, leaving the kept weights in `learner.model`. Resuming changes no bit of them."""
    average, kept = copy.deepcopy(learner.model), copy.deepcopy(learner.model)
    run = torch.nn.ModuleDict(
        {"model": learner.model, "average": average, "kept": kept, **learner.parts}
    )
    optimisers = [part for part in run.modules() if isinstance(part, Optimiser)]
    record, state = Record(), _snapshot(run)
    if checkpoint and (found := checkpoint.read(state.keys())):
        record, state = Record(**found[0]), found[1]
        run.load_state_dict(state)
        log.info("Resuming from step %d of %d.", record.step, schedule.steps)

    gpus = list({weight.device for weight in learner.model.parameters() if weight.is_cuda})

    def take(step: int) -> float:
        for optimiser in optimisers:
            optimiser.rate_share = schedule.rate(step) / 2**record.recoveries
        random = np.random.default_rng([seed, step, record.recoveries])
        torch_seed = int(random.integers(2**63))
        torch.default_generator.manual_seed(torch_seed)
        if gpus:
            torch.cuda.manual_seed(torch_seed)
        loss = learner.step(random)
        _check_finite(loss)
        _blend(average, learner.model, (_AVERAGE_POWER + 1) / (step + _AVERAGE_POWER + 1))
        advance(1, note)
        return loss

    stride, note = -(-schedule.steps // schedule.checks), ""
    with progress("Training", schedule.steps) as advance, torch.random.fork_rng(devices=gpus):
        advance(record.step)
        while not schedule.over(record):
            end = min(record.step + stride, schedule.steps)
            try:
                loss = float(np.mean([take(step) for step in range(record.step, end)]))
                with torch.no_grad():
                    check = learner.validate(average)
                _check_finite(check.blocks)
            except Diverged as cause:
                _recover(record, cause)
                run.load_state_dict(state)
                continue
            record.add(end, loss, check, early=record.step < schedule.least)
            if schedule.reached(record):
                record.kept_step = end
            if record.kept_step == end:
                kept.load_state_dict(average.state_dict())
            state = _snapshot(run)
            if checkpoint:
                checkpoint.write(asdict(record), state)
            note = f"loss {loss:.4f}, validation {record.validation_loss[-1]:.4f}"
    learner.model.load_state_dict(kept.state_dict())
    return record


def _snapshot(run: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: tensor.cpu().contiguous().clone() for name, tensor in run.state_dict().items()}


def _check_finite(losses: np.ndarray | float) -> None:
    if not np.isfinite(losses).all():
        raise Diverged("the loss is not finite")


def _blend(average: torch.nn.Module, model: torch.nn.Module, share: float) -> None:
    with torch.no_grad():
        for mean, weight in zip(average.parameters(), model.parameters(), strict=True):
            mean.lerp_(weight, share)
        for copied, buffer in zip(average.buffers(), model.buffers(), strict=True):
            copied.copy_(buffer)


def _recover(record: Record, cause: Diverged) -> None:
    record.recoveries += 1
    if record.recoveries > _MOST_RECOVERIES:
        raise ModelError(
            f"training diverged after step {record.step} ({cause}), even at a lower rate, so no "
            "model was saved; check the data for bad values, and any penalty"
        ) from None
    log.warning("Training diverged; going back to step %d at half the rate.", record.step)
