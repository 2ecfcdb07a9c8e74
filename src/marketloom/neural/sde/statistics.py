"""Local statistics of moves, whose running sums hold what a thinned path of prices hides.

Of a move r, in units of the data's root mean square:

    size = sqrt(r^2 + 0.2^2),    log size,    sign = tanh(2 r)

are rounded at zero, where their gradients would be unbounded. The *moments* are powers of r. The
*texture* is products of those parts with each other (tails and skew), with their sums over the past
(clustering, leverage and trends), and with the other assets' (dependence).

Tensors are (step, asset, path).
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

_ROUNDED_BELOW = 0.2
_SIGN_SLOPE = 2.0
# Taking out about the usual value keeps a product from merely repeating its other factor.
_USUAL_SIZE, _USUAL_LOG_SIZE = 0.7, -0.5
_MEMORIES = (1, 4, 16)
_PREDICTOR_RIDGE = 0.05


class Statistics(NamedTuple):
    moments: list[Tensor]
    texture: list[Tensor]


def statistics_of(move: Tensor, predicted: Tensor | None) -> Statistics:
    """The statistics of each move, given what the other assets, if any, predict of it."""
    square, size, log_size, sign = _parts(move)
    moments = [move, square, square * size, square * square]
    texture = [size, log_size, sign, log_size**2, move * size]
    past = [_lagged(each, 1) for each in (move, log_size, sign)]
    texture += [size * _lagged(size - _USUAL_SIZE, 1), size * past[0]]
    for shorter, memory in zip((1, *_MEMORIES), _MEMORIES, strict=False):
        past_moves, past_sizes, past_signs = past = [_widened(p, shorter, memory) for p in past]
        texture += [log_size * past_sizes, log_size * past_signs, sign * past_signs]
        if memory > 1:
            texture += [*_square_and_size(past_moves / memory**0.5), move * past_sizes]
    if predicted is not None:
        moments.append(move * predicted)
        pairs = zip((size, log_size, sign), _parts(predicted)[1:], strict=True)
        texture += [own * others for own, others in pairs]
    return Statistics(moments, texture)


def best_predictors(real: Tensor) -> Tensor:
    """Row i combines the other assets into the unit-variance move that best predicts asset i's."""
    rows = real.numpy(force=True).transpose(1, 0, 2).reshape(real.shape[1], -1).astype(np.float64)
    covariance = rows @ rows.T / rows.shape[1] + _PREDICTOR_RIDGE * np.eye(len(rows))
    weights = -np.linalg.inv(covariance)
    np.fill_diagonal(weights, 0)
    variance = (weights @ covariance * weights).sum(axis=1, keepdims=True)
    return torch.from_numpy(weights / np.sqrt(variance + 1e-12)).to(real)


def _square_and_size(move: Tensor) -> tuple[Tensor, Tensor]:
    square = move * move
    return square, (square + _ROUNDED_BELOW**2).sqrt()


def _parts(move: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    square, size = _square_and_size(move)
    return square, size, size.log() - _USUAL_LOG_SIZE, torch.tanh(_SIGN_SLOPE * move)


def _lagged(values: Tensor, lag: int) -> Tensor:
    return pad(values[:-lag], (0, 0, 0, 0, min(lag, len(values)), 0))


def _widened(sums: Tensor, memory: int, wanted: int) -> Tensor:
    """Sums over the last `wanted` steps, by doubling those over the last `memory`."""
    while memory < wanted:
        sums, memory = sums + _lagged(sums, memory), 2 * memory
    return sums
