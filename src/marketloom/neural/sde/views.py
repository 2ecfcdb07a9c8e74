"""Three lifts of the moves, each a path of running sums thinned to a few random points.

The kernel on prices alone barely sees volatility, and on every point it is slow. Running sums of
local statistics keep what thinning hides, as the area of the lead-lag lift does.

    levels    the prices, each time divided by its own spread, up to a random time
    texture   the size and sign of moves and their products with the past, decorrelated
    moments   powers of the moves, under a kernel so wide that the rarest do not saturate it

All scales come from the training data. Tensors of moves are (step, channel, path).
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

MOMENTS_LENGTHSCALE = 30.0
_MOST_ASSETS = 8
_RIDGE = 0.003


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
        self.steps, self.assets, _ = real.shape
        self.predictors = _best_predictors(real)
        spread, self.level_mean = torch.std_mean(real.cumsum(0), 2, keepdim=True)
        self.level_spread = spread.clamp(min=0.02 * max(spread.max().item(), 1))
        means, maps = [], []
        for asset in np.arange(self.assets)[:, None]:
            moments, others = self._statistics(real, asset)
            means.append(torch.stack([each.mean(2).cumsum(0) for each in moments + others], 1))
            totals = torch.cat([each.sum(0) for each in moments + others]).double()
            maps.append(_standardisers(totals, len(moments), _RIDGE + 1 / independent))
        self.means, self.maps = torch.cat(means, 2)[..., None], torch.stack(maps).float()

    def thinning(self, random: np.random.Generator) -> Thinning:
        """A random choice, leaning to early times, which add least to a whole path's sums."""
        end = self.steps * random.random() ** 1.5
        return Thinning(
            np.array([end * random.random(), end]).astype(int),
            np.array([self.steps * random.random() ** 2, self.steps - 1]).astype(int),
            random.permutation(self.assets)[:_MOST_ASSETS],
        )

    def __call__(self, moves: Tensor, thinning: Thinning) -> Lifted:
        ends, steps, assets = thinning
        levels = (_sums([moves], ends)[:, 0] - self.level_mean[ends]) / self.level_spread[ends]
        moments, others = self._statistics(moves, assets)
        sums = _sums(moments + others, steps) - self.means[steps][:, :, assets]
        mapped = torch.einsum("aos,tsap->ptao", self.maps[assets], sums)
        return Lifted(
            _timed(levels.permute(2, 0, 1), ends),
            _timed(mapped[..., len(moments) :].flatten(2), steps),
            pad(mapped[:, -1:, :, : len(moments)].flatten(2) / MOMENTS_LENGTHSCALE, (0, 0, 1, 0)),
        )

    def _statistics(self, moves: Tensor, assets: np.ndarray) -> tuple[list[Tensor], list[Tensor]]:
        move = moves[:, assets]
        square, size, log_size, sign = _parts(move)
        moments = [move, square, square * size, square * square]
        others = [size, log_size, sign, log_size**2, move * size]
        earlier = _lagged(move, 1), _lagged(log_size, 1), _lagged(sign, 1)
        others += [size * _lagged(size - 0.7, 1), size * earlier[0]]
        for memory in (1, 4, 16):
            moved, sizes, signs = earlier
            others += [log_size * sizes, log_size * signs, sign * signs]
            if memory > 1:
                others += [*_size(moved / memory**0.5), move * sizes]
            if memory < 16:
                earlier = tuple(_longer(each, memory) for each in earlier)  # type: ignore[assignment]
        if self.assets > 1:
            rest = self.predictors[assets] @ moves
            moments.append(move * rest)
            pairs = zip((size, log_size, sign), _parts(rest)[1:], strict=True)
            others += [own * other for own, other in pairs]
        return moments, others


def _size(move: Tensor) -> tuple[Tensor, Tensor]:
    # Rounded at zero, where the gradient of the logarithm would otherwise be unbounded.
    square = move * move
    return square, (square + 0.04).sqrt()


def _parts(move: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    square, size = _size(move)
    return square, size, size.log() + 0.5, torch.tanh(2 * move)


def _lagged(values: Tensor, lag: int) -> Tensor:
    return pad(values[:-lag], (0, 0, 0, 0, min(lag, len(values)), 0))


def _longer(sums: Tensor, memory: int) -> Tensor:
    """Sums over the last `4 * memory` steps, from those over the last `memory`."""
    doubled = sums + _lagged(sums, memory)
    return doubled + _lagged(doubled, 2 * memory)


def _sums(statistics: list[Tensor], ends: np.ndarray) -> Tensor:
    """(end, statistic, channel, path) sums up to each of the steps `ends`."""
    steps, *shape = statistics[0].shape
    chosen = torch.from_numpy(np.arange(steps) <= ends[:, None]).to(statistics[0])
    return torch.stack([chosen @ each.flatten(1) for each in statistics], 1).unflatten(2, shape)


def _timed(points: Tensor, steps: np.ndarray) -> Tensor:
    """Standardised points, shrunk to a norm of about 1, with time and a basepoint."""
    time = torch.from_numpy((steps + 1) / (steps[-1] + 1)).to(points)
    channels = [time[:, None].expand(len(points), -1, 1), points / points.shape[2] ** 0.5]
    return pad(torch.cat(channels, 2), (0, 0, 1, 0))


def _best_predictors(real: Tensor) -> Tensor:
    """Row i combines the other assets into the unit-variance move that best predicts asset i's."""
    rows = real.transpose(0, 1).flatten(1).double()
    covariance = rows @ rows.T / rows.shape[1] + 0.05 * torch.eye(len(rows), device=real.device)
    weights = -covariance.inverse().fill_diagonal_(0)
    variance = (weights @ covariance * weights).sum(1, keepdim=True)
    return (weights / (variance + 1e-12).sqrt()).float()


def _standardisers(totals: Tensor, moments: int, ridge: float) -> Tensor:
    """Rows that standardise the first `moments` totals, then rows that decorrelate them all."""
    spread = totals.std(1) + 0.01
    values, vectors = torch.linalg.eigh(torch.cov(totals / spread[:, None]))
    white = vectors / (values + ridge).sqrt() @ vectors.T
    return torch.cat([torch.eye(len(white), device=white.device)[:moments], white]) / spread
