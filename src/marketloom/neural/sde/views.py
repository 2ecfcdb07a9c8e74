"""Three lifts of the moves, each a path of running sums thinned to a few random points.

The kernel on prices alone barely sees volatility, and on every point it is slow. Running sums of
local statistics keep what thinning hides, as the area of the lead-lag lift does.

    levels    the prices, each time scaled by its own spread, up to a random time
    texture   all the statistics, whitened
    moments   powers of the moves, under a kernel so wide that the rarest do not saturate it

Each loses its mean path in the training data, which also gives every scale. Tensors of moves are
(step, asset, path).
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from marketloom.neural.sde.statistics import Statistics, best_predictors, statistics_of
from marketloom.signature import add_basepoint, add_time
from marketloom.signature.scaling import Scaling, Whitening

MOMENTS_LENGTHSCALE = 30.0
_MOST_ASSETS = 8
# The least spread of a level, as a share of a random walk's at the end, and that of a statistic.
_FINEST_LEVEL, _FINEST_STATISTIC = 0.02, 0.01
_LEAST_SHRINKAGE = 0.003
# Times are uniform draws to these powers: early ones add least to a whole path's sums.
_LEVEL_LEAN, _TEXTURE_LEAN = 1.5, 2.0


class Thinning(NamedTuple):
    """The steps at which the levels are read; those for the other views; and their assets."""

    level_steps: np.ndarray
    steps: np.ndarray
    assets: np.ndarray


class Lifted(NamedTuple):
    """Each view as (path, point, channel), in units of its kernel's lengthscale."""

    levels: Tensor
    texture: Tensor
    moments: Tensor


class Views:
    """Fitted to real moves, of which `independent` paths do not overlap."""

    def __init__(self, real: Tensor, independent: int) -> None:
        self.steps, self.assets, paths = real.shape
        self.predictors = best_predictors(real)
        self.levels = Scaling.fit(real.cumsum(0).permute(2, 0, 1), _FINEST_LEVEL * self.steps**0.5)
        prior = paths * (_LEAST_SHRINKAGE + 1 / independent)
        means, maps = [], []
        for asset in np.arange(self.assets)[:, None]:
            moments, texture = self._statistics(real, asset)
            means.append(torch.stack([each.mean(2).cumsum(0) for each in moments + texture], 1))
            totals = torch.cat([each.sum(0) for each in moments + texture])
            white = Whitening.fit(totals.T, _FINEST_STATISTIC, prior)
            # One matrix gives both views: the moments only scaled, then everything whitened.
            maps.append(
                np.r_[np.eye(len(moments), len(totals)), white.unmix] / white.scaling.spread
            )
        self.means = torch.cat(means, 2)[..., None]
        self.maps = torch.from_numpy(np.stack(maps)).to(real)

    def thinning(self, random: np.random.Generator) -> Thinning:
        """A random choice of times, leaning to early ones, and of assets."""
        end = self.steps * random.random() ** _LEVEL_LEAN
        return Thinning(
            np.array([end * random.random(), end]).astype(int),
            np.array([self.steps * random.random() ** _TEXTURE_LEAN, self.steps - 1]).astype(int),
            random.permutation(self.assets)[:_MOST_ASSETS],
        )

    def __call__(self, moves: Tensor, thinning: Thinning) -> Lifted:
        ends, steps, assets = thinning
        scale = Scaling(self.levels.centre[ends], self.levels.spread[ends])
        levels = scale(_sums([moves], ends)[:, 0].permute(2, 0, 1))
        moments, texture = self._statistics(moves, assets)
        sums = _sums(moments + texture, steps) - self.means[steps][:, :, assets]
        mapped = torch.einsum("aos,tsap->ptao", self.maps[assets], sums)
        return Lifted(
            _timed(levels, ends),
            _timed(mapped[..., len(moments) :].flatten(2), steps),
            add_basepoint(mapped[:, -1:, :, : len(moments)].flatten(2) / MOMENTS_LENGTHSCALE),
        )

    def _statistics(self, moves: Tensor, assets: np.ndarray) -> Statistics:
        predicted = self.predictors[assets] @ moves if self.assets > 1 else None
        return statistics_of(moves[:, assets], predicted)


def _sums(statistics: list[Tensor], ends: np.ndarray) -> Tensor:
    """(end, statistic, asset, path) sums up to each of the steps `ends`."""
    steps, *shape = statistics[0].shape
    chosen = torch.from_numpy(np.arange(steps) <= ends[:, None]).to(statistics[0])
    return torch.stack([chosen @ each.flatten(1) for each in statistics], 1).unflatten(2, shape)


def _timed(points: Tensor, steps: np.ndarray) -> Tensor:
    """Scaled points, shrunk to a norm of about 1, with time and a basepoint."""
    return add_basepoint(add_time(points / points.shape[2] ** 0.5, (steps + 1) / (steps[-1] + 1)))
