"""Train the GAN until a judge is satisfied at two checks in a row."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from marketloom.core.checks import check_whole
from marketloom.core.days import volumes
from marketloom.core.errors import DataError
from marketloom.core.paths import Paths
from marketloom.neural.checkpoint import Checkpoint
from marketloom.neural.gan.form import Form
from marketloom.neural.gan.game import Game
from marketloom.neural.gan.model import DayGAN
from marketloom.neural.gan.networks import Architecture, Networks
from marketloom.neural.threads import one_thread
from marketloom.neural.training import Schedule, Validation, train

# Named measures of a model. Its `shortfall` is at most 1 when the model is good enough.
Judge = Callable[[DayGAN], Mapping[str, float]]
Check = dict[str, float]

STEPS = 2000
BARS = (16, 1500)
_CHECKS = 10
_REACH_PAST_DATA = 1.1


def fit_gan(
    days: Paths,
    architecture: Architecture,
    judge: Judge,
    *,
    steps: int = STEPS,
    stop: bool = True,
    tick: float | None = None,
    seed: int = 0,
    checkpoints: Path | None = None,
    device: str = "cpu",
) -> tuple[DayGAN, list[Check], int]:
    """The model, the judge's measures at each check, and the step whose weights were kept.

    Args:
        days: labelled by symbol, with a price and, if the architecture has it, `volume`.
        stop: whether to stop early. A run that takes all its steps keeps its best check, or
            without `stop` its last.
    """
    check_whole("steps", steps, 1, 10**6)
    if not BARS[0] <= len(days.times) - 1 <= BARS[1]:
        raise DataError(
            f"a GAN takes days of {BARS[0]} to {BARS[1]:,} bars and these have "
            f"{len(days.times) - 1:,}; change --bar-seconds or --window"
        )
    with one_thread():
        gan, real = _untrained(days, architecture, tick, seed)
        learner = _Learner(gan.on(device), real, judge)
        run = (days.values, real, architecture, steps, stop, seed)
        checkpoint = Checkpoint.of(checkpoints, *run) if checkpoints else None
        # An untrained discriminator scores everything near one half, too.
        least = steps // 3 if stop else steps
        schedule = Schedule(steps, _CHECKS, patience=_CHECKS, least=least, goal=1)
        record = train(learner, schedule, seed, checkpoint)
    learner.model.cpu().eval()
    checks = zip(record.steps, record.measures, strict=True)
    return learner.gan, [{"step": step, **found} for step, found in checks], record.kept_step


def _untrained(
    days: Paths, architecture: Architecture, tick: float | None, seed: int
) -> tuple[DayGAN, np.ndarray]:
    """The model before training, and the days as it sees them."""
    price = "close" if "close" in days.channels else "mid"
    days = days.select([price, "volume"][: architecture.channels])
    symbols, symbol = np.unique(np.asarray(days.labels, dtype=str), return_inverse=True)
    form = Form.of(days, symbol, tick)
    jitter = np.random.default_rng(seed).random((len(days), *form.profile.shape))
    real = form.encode(form.on_ticks(days, symbol), symbol, jitter)
    reach = _REACH_PAST_DATA * np.array([real.min(axis=(0, 2)), real.max(axis=(0, 2))])
    reach[:, 0] = np.abs(reach[:, 0]).max() * np.array([-1, 1])
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        networks = Networks(architecture, real.shape[2])
    whole = architecture.volume and not (volumes(days) % 1).any()
    names = tuple(symbols.tolist())
    return DayGAN(networks, form, days.times, days.channels, names, reach, whole), real


class _Learner:
    def __init__(self, gan: DayGAN, real: np.ndarray, judge: Judge) -> None:
        game = Game(gan.networks, real)
        self.model, self.parts, self.step = gan.networks, game.optimisers, game.step
        self.gan, self.judge = gan, judge

    def validate(self, model: torch.nn.Module) -> Validation:
        assert isinstance(model, Networks)
        measures = self.judge(replace(self.gan, networks=model.eval()))
        return Validation(np.array([measures["shortfall"]]), measures)
