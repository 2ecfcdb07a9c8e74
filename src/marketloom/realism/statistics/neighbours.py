"""Nearest neighbours, to catch a model that copies its data or repeats itself.

Distances are between paths' returns, relative to the size of those returns, so that quiet paths do
not look like copies of each other.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from marketloom.realism.statistics import series

_FEWEST, _QUERIES = 10, 512
_CLOSEST_SHARE, _TOLERATED_COPIES, _LEAST_VARIETY = 0.01, 0.03, 0.5
_BANK_CHUNK = 8192


def neighbour_check(known: np.ndarray, generated: np.ndarray) -> dict[str, Any]:
    """Compare (path, point, channel) changes; `known` is what the model could have copied.

    `copied` is the share of generated paths far nearer to a known one than known ones ever are to
    each other. `variety` is their distance from each other over the same for known paths.
    """
    size = min(len(known), len(generated), _QUERIES)
    if size < _FEWEST:
        return {"copied": None, "variety": None, "memorised": False, "collapsed": False}
    picked, drawn = (np.arange(size) * len(side) // size for side in (known, generated))
    scale = np.diff(known, axis=1).std(axis=(0, 1))
    known, generated = (
        series.ratio(np.diff(side, axis=1), scale).reshape(len(side), -1)
        for side in (known, generated[drawn])
    )
    usual = _nearest(known[picked], known, skip=picked)
    copied = np.mean(_nearest(generated, known) < np.quantile(usual, _CLOSEST_SHARE) / 2)
    own = np.arange(size)
    spaced = [np.median(_nearest(side, side, own)) for side in (known[picked], generated)]
    variety = spaced[1] / spaced[0] if spaced[0] > 1e-6 else None
    return {
        "copied": copied,
        "variety": variety,
        "memorised": bool(copied > _TOLERATED_COPIES + 2 / size),
        "collapsed": bool(variety is not None and variety < _LEAST_VARIETY),
    }


def neighbour_faults(check: Mapping[str, Any], noun: str) -> list[str]:
    """What `neighbour_check` found, in words."""
    faults = []
    if check["memorised"]:
        faults.append(f"{check['copied']:.0%} of the {noun}s are near copies of real ones.")
    if check["collapsed"]:
        faults.append(
            f"The {noun}s repeat each other: they lie only {check['variety']:.0%} as far apart as "
            "real ones."
        )
    return faults


def _nearest(queries: np.ndarray, bank: np.ndarray, skip: np.ndarray | None = None) -> np.ndarray:
    sizes = np.vecdot(queries, queries)
    best = np.full(len(queries), np.inf)
    for first in range(0, len(bank), _BANK_CHUNK):
        part = bank[first : first + _BANK_CHUNK]
        squares = -2 * queries @ part.T
        squares += np.vecdot(part, part)
        if skip is not None:
            inside = np.flatnonzero((first <= skip) & (skip < first + len(part)))
            squares[inside, skip[inside] - first] = np.inf
        best = np.minimum(best, squares.min(axis=1))
    return np.sqrt(series.ratio((best + sizes).clip(min=0), sizes))
