"""Nearest neighbours, to catch a model that copies its data or repeats itself.

Distances are between paths' returns, relative to the size of those returns, so that quiet paths do
not look like copies of each other.
"""

from typing import Any

import numpy as np

from marketloom.realism.statistics import series

_QUERIES = 512
_BANK_CHUNK = 8192


def neighbour_check(known: np.ndarray, generated: np.ndarray) -> dict[str, Any]:
    """Compare (path, point, channel) changes; `known` is what the model could have copied.

    `copied` is the share of generated paths far nearer to a known one than known ones ever are to
    each other. `variety` is their distance from each other over the same for known paths.
    """
    scale = np.diff(known, axis=1).std(axis=(0, 1))
    known, generated = (
        series.ratio(np.diff(side, axis=1), scale).reshape(len(side), -1)
        for side in (known, generated)
    )
    size = min(len(known), len(generated), _QUERIES)
    if size < 10:
        return {"copied": None, "variety": None, "memorised": False, "collapsed": False}
    ours, theirs = (np.arange(size) * len(side) // size for side in (known, generated))
    usual = _nearest(known[ours], known, skip=ours)
    copied = np.mean(_nearest(generated[theirs], known) < np.quantile(usual, 0.01) / 2)
    own = np.arange(size)
    spaced = [np.median(_nearest(side, side, own)) for side in (known[ours], generated[theirs])]
    variety = spaced[1] / spaced[0] if spaced[0] > 1e-6 else None
    return {
        "copied": copied,
        "variety": variety,
        "memorised": bool(copied > 0.03 + 2 / size),
        "collapsed": bool(variety is not None and variety < 0.5),
    }


def _nearest(queries: np.ndarray, bank: np.ndarray, skip: np.ndarray | None = None) -> np.ndarray:
    sizes = np.vecdot(queries, queries)
    best = np.full(len(queries), np.inf)
    for first in range(0, len(bank), _BANK_CHUNK):
        part = bank[first : first + _BANK_CHUNK]
        squares = np.vecdot(part, part) - 2 * queries @ part.T
        if skip is not None:
            squares[skip[:, None] == first + np.arange(len(part))] = np.inf
        best = np.minimum(best, squares.min(axis=1))
    return np.sqrt(series.ratio((best + sizes).clip(min=0), sizes))
