"""The training loss: the signature-kernel score of each view, summed.

A sum of proper scores of functions of the path is proper. The kernel costs a pair of paths what the
solver costs a hundredth of one, so the batch is scored in small groups, each without bias. With a
history, a group is several continuations of one past against the one that happened.
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from marketloom.neural.sde.views import MOMENTS_LENGTHSCALE, Views
from marketloom.scenarios import Batch, Examples
from marketloom.signature import RBF, score

_WEIGHTS = (5.0, 10.0, 3 * MOMENTS_LENGTHSCALE**2)
GROUP = 64
_CONTINUATIONS = 4
_MOVES_IN_A_BATCH = 2**15


def as_moves(batch: Batch) -> Tensor:
    """The real moves as (step, channel, path)."""
    return torch.from_numpy(batch.moves).permute(1, 2, 0).contiguous()


class Objective:
    """Draws batches of `windows`, and scores `samples` generated paths for each."""

    def __init__(self, training: Examples) -> None:
        self.training, frame = training, training.frame
        work = (frame.length - 1) * max(1, len(frame.channels) / 3)
        paths = GROUP * int(np.clip(_MOVES_IN_A_BATCH / work / GROUP, 2, 16))
        self.samples = _CONTINUATIONS if frame.history else 1
        self.windows = max(paths // self.samples, GROUP)
        real = training.batch(
            training.spread(max(2**19 // frame.length // len(frame.channels), 256))
        )
        self.views = Views(as_moves(real), training.independent)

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

    def __call__(self, moves: Tensor, batch: Batch, random: np.random.Generator) -> Tensor:
        """The score of generated `moves` against the windows of `batch`."""
        thinning = self.views.thinning(random)
        generated, real = self.views(moves, thinning), self.views(as_moves(batch), thinning)
        groups = [self._groups(*view) for view in zip(generated, real, (32, 64, 32), strict=True)]
        if self.samples > 1:
            # One outcome says next to nothing of its own rare moves, so moments are pooled: each
            # group takes one continuation from each of many pasts, against other pasts' outcomes.
            x, y = (
                generated[2].unflatten(0, (-1, self.samples)).transpose(0, 1),
                real[2].roll(32, 0),
            )
            groups[2] = (
                x.reshape(-1, 32, *y.shape[1:]),
                y.repeat(self.samples, 1, 1).unflatten(0, (-1, 32)),
            )
        scores = [1 + score(x, y, RBF(1.0), tolerance=1e-2) for x, y in groups]
        return sum(weight * each for weight, each in zip(_WEIGHTS, scores, strict=True))

    def _groups(self, generated: Tensor, real: Tensor, size: int) -> tuple[Tensor, Tensor]:
        count = len(real) if self.samples > 1 else len(real) // size
        return generated.unflatten(0, (count, -1)), real.unflatten(0, (count, -1))

    @cached_property
    def _by_label(self) -> dict[int, np.ndarray]:
        rows = self.training.spread(10**6)
        codes = self.training.labels(rows)
        return {code: rows[codes == code] for code in np.unique(codes)}
