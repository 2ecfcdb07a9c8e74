"""Fit a Neural SDE to training windows."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from marketloom.core.errors import SettingError
from marketloom.core.model import check_whole
from marketloom.neural.checkpoint import Checkpoint, Part
from marketloom.neural.sde import rivals
from marketloom.neural.sde.generator import Generator
from marketloom.neural.sde.initial import initial_weights
from marketloom.neural.sde.model import NeuralSDE
from marketloom.neural.sde.network import Architecture, Network
from marketloom.neural.sde.objective import GROUP, Objective, as_moves
from marketloom.neural.threads import one_thread
from marketloom.neural.training import Record, Schedule, descend, train
from marketloom.scenarios import Batch, Examples, Outlook

# From generated (path, point, channel) values in the data's units to a number to add to the loss.
Penalty = Callable[[Tensor], Tensor]

STEPS = 1000
_RATE = 0.02
# Weight decay is a prior, so it counts for less the more independent windows there are.
_DECAY = {"weight": 3.0, "condition": 30.0}
_VALIDATION_BLOCKS = 8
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
    schedule = Schedule(steps, checks=int(np.clip(steps // 30, 2, 20)), least=least)
    if loss != "kernel" and (training.frame.history or training.frame.labels):
        raise SettingError("only --model sde is conditional; leave out --history and --label")
    with one_thread():
        learner = SdeLearner(training, validation, architecture, loss, penalty, seed, device)
        data = [a for e in (training, validation) for a in (e.data.values, e.data.times, e.codes)]
        run = (training.frame, architecture, loss, steps, seed, learner.penalty_on_real_paths())
        checkpoint = Checkpoint.of(checkpoints, *data, *run) if checkpoints else None
        record = train(learner, schedule, seed, checkpoint)
    settings = {"architecture": asdict(architecture), "loss": loss}
    outlook = Outlook.of(training, validation)
    return NeuralSDE(training.frame, outlook, learner.model.arrays(), settings), record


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
        network = Network(training.frame, architecture)
        self.model = Generator(network, initial_weights(network, training, random)).to(device)
        self.objective = Objective(training, device)
        by_decay: dict[float, list[Tensor]] = {}
        for name, weight in self.model.named_parameters():
            if weight.requires_grad:
                by_decay.setdefault(_DECAY.get(name.rstrip("12345678"), 0.0), []).append(weight)
        groups = [
            {"params": each, "weight_decay": decay / training.independent}
            for decay, each in by_decay.items()
        ]
        self.optimiser = torch.optim.AdamW(groups, _RATE, (0.9, 0.99), fused=True)
        self.parts: dict[str, Part] = {"optimiser": self.optimiser}
        self.rival = None
        if loss != "kernel":
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(seed)
                self.rival = rivals.RIVALS[loss](1 + network.assets).to(device)
            self.parts |= {"rival": self.rival, **self.rival.parts}

    def step(self, random: np.random.Generator) -> float:
        if self.rival is None:
            batch = self.objective.draw(random)
            moves = self.model(batch, self.objective.samples, random)
            loss = self.objective(moves, batch, random)
        else:
            batch = self.training.batch(random.integers(len(self.training), size=_RIVAL_BATCH))
            moves, spread = self.model(batch, 1, random), self.objective.views.levels.spread[-1]
            loss = self.rival(
                *(
                    rivals.as_paths(m, spread)
                    for m in (moves, as_moves(batch, self.objective.device))
                )
            )
        return descend(self.optimiser, loss + self._penalty(moves, batch))

    def validate(self, model: torch.nn.Module) -> np.ndarray:
        objective, validation, scores = self.objective, self.validation, []
        size = min(objective.windows, 4 * GROUP)
        rows = np.linspace(0, len(validation) - 1, _VALIDATION_BLOCKS * size).round().astype(int)
        for number, block in enumerate(rows.reshape(-1, size)):
            # The same noise at every check, so that only the weights differ.
            random = np.random.default_rng(number)
            batch = validation.batch(objective.grouped(validation, random.permutation(block)))
            moves = model(batch, objective.samples, random)
            # A tenth of the data holds too few rare moves to judge the moments by.
            loss = objective(moves, batch, random, moments=False) + self._penalty(moves, batch)
            scores.append(loss.item())
        return np.array(scores)

    def penalty_on_real_paths(self) -> float:
        """A number that tells one penalty from another."""
        batch = self.training.batch(self.training.spread(GROUP))
        penalty = self._penalty(as_moves(batch, self.objective.device).requires_grad_(), batch)
        if self.penalty and not (
            isinstance(penalty, Tensor) and penalty.grad_fn and not penalty.ndim
        ):
            raise SettingError(
                "penalty must return one number, computed from its argument in Torch"
            )
        return torch.as_tensor(penalty).item()

    def _penalty(self, moves: Tensor, batch: Batch) -> Tensor | float:
        if self.penalty is None:
            return 0.0
        frame = self.training.frame
        first = np.repeat(batch.past[:, -1:], moves.shape[2] // len(batch.past), axis=0)
        levels = torch.cat(
            [torch.as_tensor(first, device=moves.device), moves.permute(2, 0, 1)], 1
        ).cumsum(1)
        channels = zip(
            (levels * torch.tensor(frame.scale, device=moves.device)).unbind(2),
            frame.logged,
            strict=True,
        )
        return self.penalty(torch.stack([x.exp() if logged else x for x, logged in channels], 2))
