"""The training loss: the signature-kernel score of each view, summed.

A sum of proper scores of functions of the path is proper. The kernel's cost grows with the square
of the paths scored together, so the batch is scored in small groups, each without bias. With a
history, a group is several continuations of one past against the one that happened.
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from marketloom.neural.sde.views import MOMENTS_LENGTHSCALE, Views
from marketloom.scenarios import Batch, Examples
from marketloom.signature import RBF, score

GROUP = 64
# The weight of each view. A wide kernel's score is small by its lengthscale squared.
_LEVELS, _TEXTURE, _MOMENTS = 5.0, 10.0, 7 * MOMENTS_LENGTHSCALE**2
_TOLERANCE = 1e-2
_JOINED = 8
_CONTINUATIONS = 4
_MOVES_IN_A_BATCH = 2**15
_FEWEST_GROUPS, _MOST_GROUPS = 2, 16
# Past a few paths for each independent window, the data's noise swamps a batch's.
_PATHS_A_WINDOW, _ALWAYS_USEFUL_GROUPS = 4, 4
_MOST_LABELLED_WINDOWS = 10**6


def as_moves(batch: Batch, device: str = "cpu") -> Tensor:
    """The real moves as (step, channel, path)."""
    return torch.from_numpy(batch.moves).permute(1, 2, 0).contiguous().to(device)


class Objective:
    """Draws batches of `windows`, and scores `samples` generated paths for each."""

    def __init__(self, training: Examples, device: str = "cpu") -> None:
        self.training, self.device = training, device
        self.samples = _CONTINUATIONS if training.frame.history else 1
        self.windows = max(GROUP * _groups_in_a_batch(training) // self.samples, GROUP)
        self.views = Views(as_moves(training.sample(), device), training.independent)

    def draw(self, random: np.random.Generator) -> Batch:
        """Training windows. Within a group, they share their label and have similar starts."""
        training = self.training
        rows = random.integers(len(training), size=self.windows)
        if training.frame.labels and not training.frame.history:
            codes = training.labels(rows[::GROUP])
            rows = np.concatenate([random.choice(self._by_label[code], GROUP) for code in codes])
        return training.batch(self.grouped(training, rows))

    def grouped(self, examples: Examples, rows: np.ndarray) -> np.ndarray:
        """`rows` in an order that puts like conditions together."""
        if examples.frame.history:
            return rows
        starts = examples.data.values[rows, 0, 0] if not examples.frame.stationary else 0 * rows
        return rows[np.lexsort((starts, examples.labels(rows)))]

    def __call__(
        self, moves: Tensor, batch: Batch, random: np.random.Generator, moments: bool = True
    ) -> Tensor:
        """The score of generated `moves` against the windows of `batch`."""
        thinning = self.views.thinning(random)
        generated = self.views(moves, thinning)
        real = self.views(as_moves(batch, self.device), thinning)
        count, conditional = len(batch.moves), self.samples > 1
        # A view's channels share one lengthscale, so more assets would each count for less.
        every, chosen = (max(1, assets / 2) for assets in (self.views.assets, len(thinning.assets)))
        small, groups = (count, count) if conditional else (2 * count // GROUP, count // GROUP)
        loss = every * _LEVELS * _score(generated.levels, real.levels, small)
        loss += chosen * _TEXTURE * _score(generated.texture, real.texture, groups)
        if not moments:
            return loss
        x, y = (_joined(view) for view in (generated.moments[:: self.samples], real.moments))
        if conditional:
            # One outcome says next to nothing of rare moves, so the pasts are pooled. Each half
            # meets the other's outcomes, which do not depend on it.
            return loss + _MOMENTS * _score(x, y.roll(len(y) // 2, 0), 2)
        frame = self.training.frame
        alike = not frame.labels and (frame.stationary or (batch.past == batch.past[0]).all())
        return loss + _MOMENTS * _score(x, y, 1 if alike else groups)

    @cached_property
    def _by_label(self) -> dict[int, np.ndarray]:
        rows = self.training.spread(_MOST_LABELLED_WINDOWS)
        codes = self.training.labels(rows)
        return {code: rows[codes == code] for code in np.unique(codes)}


def _groups_in_a_batch(training: Examples) -> int:
    """As many as keep a step's work about constant, or fewer where the data is small."""
    frame = training.frame
    work = (frame.length - 1) * max(1, len(frame.channels) / 2) ** 0.5
    useful = max(_PATHS_A_WINDOW * training.independent / GROUP, _ALWAYS_USEFUL_GROUPS)
    return int(np.clip(min(_MOVES_IN_A_BATCH / work / GROUP, useful), _FEWEST_GROUPS, _MOST_GROUPS))


def _score(generated: Tensor, real: Tensor, groups: int) -> Tensor:
    x, y = (paths.unflatten(0, (groups, -1)) for paths in (generated, real))
    return 1 + score(x, y, RBF(1.0), tolerance=_TOLERANCE)


def _joined(paths: Tensor) -> Tensor:
    # Moments add up, so joining paths end to end loses nothing, and one group can hold them all.
    return paths.unflatten(0, (-1, _JOINED)).mean(1)
