"""Fit a Neural SDE to training windows."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from string import digits

import numpy as np
import torch
from torch import Tensor

from marketloom.core.checks import check_whole
from marketloom.core.errors import SettingError
from marketloom.neural.checkpoint import Checkpoint
from marketloom.neural.optimiser import Optimiser
from marketloom.neural.sde import rivals
from marketloom.neural.sde.generator import Generator
from marketloom.neural.sde.initial import initial_weights
from marketloom.neural.sde.model import NeuralSDE
from marketloom.neural.sde.network import Architecture, Network
from marketloom.neural.sde.objective import GROUP, Objective, as_moves
from marketloom.neural.threads import one_thread
from marketloom.neural.training import Record, Schedule, Validation, train
from marketloom.scenarios import Batch, DailyCycle, Examples, Outlook

# From generated (path, point, channel) values in the data's units to a number to add to the loss.
Penalty = Callable[[Tensor], Tensor]

STEPS = 1000
_RATE = 0.02
# Weight decay is a prior, so it counts for less the more independent windows there are.
_DECAY = {"weight": 3.0, "condition": 30.0}
_STEPS_A_CHECK, _FEWEST_CHECKS, _MOST_CHECKS = 30, 2, 20
_VALIDATION_BLOCKS, _MOST_VALIDATION_GROUPS = 8, 4
_RIVAL_BATCH = 128


def fit_sde(
    training: Examples,
    validation: Examples,
    architecture: Architecture,
    *,
    loss: str = "kernel",
    steps: int = STEPS,
    penalty: Penalty | None = None,
    seed: int = 0,
    checkpoints: Path | None = None,
    device: str = "cpu",
) -> tuple[NeuralSDE, Record]:
    """Train on the signature-kernel score, or on a rival `loss`: `truncated` or `gan`."""
    check_whole("steps", steps, 1, 10**6)
    # Without a history there is little to overfit, while a calmer or wilder validation period
    # would favour whichever half-trained model happened to resemble it.
    least = 0 if training.frame.history else steps // 2
    checks = int(np.clip(steps // _STEPS_A_CHECK, _FEWEST_CHECKS, _MOST_CHECKS))
    schedule = Schedule(steps, checks, least=least)
    if loss != "kernel" and (training.frame.history or training.frame.labels):
        raise SettingError("only --model sde is conditional; leave out --history and --label")
    with one_thread():
        learner = SdeLearner(training, validation, architecture, loss, penalty, seed, device)
        data = [a for e in (training, validation) for a in (e.data.values, e.data.times, e.codes)]
        run = (training.frame, architecture, loss, steps, seed, learner.penalty_on_real_paths())
        checkpoint = Checkpoint.of(checkpoints, *data, *run) if checkpoints else None
        record = train(learner, schedule, seed, checkpoint)
    frame, cycle = training.frame, learner.model.cycle
    filters = frame.stationary and not frame.history and not frame.labels
    settings = {"architecture": asdict(architecture), "loss": loss, "filters": filters}
    weights = learner.model.arrays() | (cycle.arrays() if cycle else {})
    return NeuralSDE(frame, Outlook.of(training, validation), weights, settings), record


class SdeLearner:
    """The generator with its loss. Whatever the loss, validation uses the kernel score."""

    def __init__(
        self,
        training: Examples,
        validation: Examples,
        architecture: Architecture,
        loss: str = "kernel",
        penalty: Penalty | None = None,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self.training, self.validation, self.penalty = training, validation, penalty
        random = np.random.default_rng(seed)
        network, sample = Network(training.frame, architecture), training.sample()
        # With a history, the time of day is an input of the network instead.
        cycle = None if training.frame.history else DailyCycle.of(training)
        if cycle:
            sample = sample._replace(moves=sample.moves / cycle.at(sample.stamps[:, 1:]))
        weights = initial_weights(network, sample, training.independent, random)
        self.model = Generator(network, weights, cycle).to(device)
        self.objective = Objective(training, device)
        decays = [
            (weight, _DECAY.get(name.rstrip(digits), 0) / training.independent)
            for name, weight in self.model.tensors().items()
        ]
        self.optimiser = Optimiser(decays, _RATE)
        self.parts: dict[str, torch.nn.Module] = {"optimiser": self.optimiser}
        if loss != "kernel":
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(seed)
                self.parts["rival"] = rivals.RIVALS[loss](1 + network.assets).to(device)

    def step(self, random: np.random.Generator) -> float:
        objective = self.objective
        if "rival" in self.parts:
            batch = self.training.batch(random.integers(len(self.training), size=_RIVAL_BATCH))
            moves, spread = self.model(batch, 1, random), objective.views.levels.spread[-1]
            sides = moves, as_moves(batch, objective.device)
            loss = self.parts["rival"](*(rivals.as_paths(side, spread) for side in sides))
        else:
            batch = objective.draw(random)
            moves = self.model(batch, objective.samples, random)
            loss = objective(moves, batch, random)
        return self.optimiser.descend(loss + self._penalty(moves, batch))

    def validate(self, model: torch.nn.Module) -> Validation:
        objective, validation, scores = self.objective, self.validation, []
        size = min(objective.windows, _MOST_VALIDATION_GROUPS * GROUP)
        rows = np.linspace(0, len(validation) - 1, _VALIDATION_BLOCKS * size).round().astype(int)
        for number, block in enumerate(rows.reshape(-1, size)):
            # The same noise at every check, so that only the weights differ.
            random = np.random.default_rng(number)
            batch = validation.batch(objective.grouped(validation, random.permutation(block)))
            moves = model(batch, objective.samples, random)
            # A tenth of the data holds too few rare moves to judge the moments by.
            loss = objective(moves, batch, random, moments=False) + self._penalty(moves, batch)
            scores.append(loss.item())
        return Validation(np.array(scores))

    def penalty_on_real_paths(self) -> float:
        """A number that tells one penalty from another."""
        batch = self.training.batch(self.training.spread(GROUP))
        penalty = self._penalty(as_moves(batch, self.objective.device).requires_grad_(), batch)
        usable = isinstance(penalty, Tensor) and penalty.grad_fn and not penalty.ndim
        if self.penalty and not usable:
            raise SettingError(
                "penalty must return one number, computed from its argument in Torch"
            )
        return torch.as_tensor(penalty).item()

    def _penalty(self, moves: Tensor, batch: Batch) -> Tensor | float:
        if self.penalty is None:
            return 0.0
        frame = self.training.frame
        first = np.repeat(batch.past[:, -1:], moves.shape[2] // len(batch.past), axis=0)
        changes = [torch.as_tensor(first, device=moves.device), moves.permute(2, 0, 1)]
        levels = torch.cat(changes, 1).cumsum(1) * torch.tensor(frame.scale, device=moves.device)
        channels = zip(levels.unbind(2), frame.logged, strict=True)
        return self.penalty(torch.stack([x.exp() if logged else x for x, logged in channels], 2))
