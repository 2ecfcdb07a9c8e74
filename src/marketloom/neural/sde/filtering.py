"""Today's hidden state, and so today's volatility, inferred from the latest moves.

This is one update of an ensemble Kalman filter (Evensen, 1994). The model draws many pasts, and
member i ends in the hidden state h_i with moves whose summary is s_i. Given the real summary s,

    h_i + K (s - s_i),        K = cov(h, s) var(s)^-1

is about a draw of today's state. It keeps what the moves leave uncertain, and needs no likelihood,
so it serves any solver and noise. The summary is the log size and the direction of each asset's
moves over spans of 1, 2, 4, ... steps back, as far as both the history and a training window reach.
"""

from collections.abc import Mapping

import numpy as np

from marketloom.neural.sde.network import Network

LONGEST_PAST = 255
_BLOCKS, _BLOCK = 16, 256
_SMALLEST_SIZE = 0.1


class Filter:
    """The ensemble of a model that has no labels or history. It is the same at every call."""

    def __init__(self, network: Network, weights: Mapping[str, np.ndarray]) -> None:
        self._network, self._weights = network, dict(weights)
        self._steps = min(network.frame.length - 1, LONGEST_PAST)
        states, summaries = zip(*map(self._members, range(_BLOCKS)), strict=True)
        self._states, self._summaries = np.concatenate(states), np.concatenate(summaries)

    def states_after(self, moves: np.ndarray) -> np.ndarray:
        """(member, hidden) states after these (step, channel) moves, of one step each."""
        seen = _summary(moves[None, -self._steps :])
        own = self._summaries[:, : seen.shape[1]].astype(np.float64)
        centred = own - own.mean(axis=0)
        # Correlations are shrunk, as if one more member for each term had shown none.
        covariance = centred.T @ centred + np.diag(centred.var(axis=0) * own.shape[1])
        gain = np.linalg.solve(covariance, centred.T @ self._states)
        return self._states + (seen - own) @ gain

    def _members(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        network, random, assets = self._network, np.random.default_rng(number), self._network.assets
        arrays, state = network.assemble(self._weights, np.zeros((_BLOCK, 0)), random)
        # The solver returns what is read out, so the hidden states are read too.
        hidden = np.eye(len(state), dtype=state.dtype)[assets:]
        arrays["readout"] = np.concatenate([arrays["readout"], hidden])
        clock = np.arange(self._steps + 1.0)[None]
        drive = network.drive(random, _BLOCK, np.diff(clock), clock)
        points = network.solved(arrays, state, drive)
        moves = np.diff(points[network.warm_up :, :assets], axis=0)
        return points[-1, assets:].T.copy(), _summary(moves.transpose(2, 0, 1))


def _summary(moves: np.ndarray) -> np.ndarray:
    """(path, term) from (path, step, channel) moves, with the latest span's terms first."""
    terms, span = [], 1
    while 2 * span - 1 <= moves.shape[1]:
        part = moves[:, ::-1][:, span - 1 : 2 * span - 1]
        size = np.abs(part).mean(axis=1) + _SMALLEST_SIZE
        terms += [np.log(size), part.mean(axis=1) / size]
        span *= 2
    return np.hstack(terms)
