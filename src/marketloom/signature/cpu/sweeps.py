"""Sweeps of a scheme over a block's grid, forwards for values and backwards for dk/dz."""

from collections.abc import Callable
from typing import Any

import numpy as np

from marketloom.compiled import inner
from marketloom.signature.accuracy import MODES, SCHEMES, SUMS, add_reach
from marketloom.signature.cpu.lanes import ZERO, add, load, load_like, splat, store, vectorised
from marketloom.signature.cpu.layout import Layout
from marketloom.signature.schemes import Scheme

_EDGE_SLOTS = tuple(scheme.modes for scheme in SCHEMES)
_KEPT_SLOTS = tuple(scheme.kept for scheme in SCHEMES)
_MOMENTS = (0,) * (1 + len(MODES))

_widen = vectorised(lambda u, extremes: (u.max(extremes[0]), u.min(extremes[1])))


@inner()
def clear(work: np.ndarray, slot: int, count: int) -> None:
    for offset in range(count):
        store(work, slot + offset, splat(work, 0))


def _sweep(name: str, scheme: Scheme, reverse: bool, keep: bool) -> Callable[..., None]:
    """Compile a sweep over rows `start` to `stop`, counted in its own direction.

    With `keep`, a forward sweep writes what the reverse sweep over the same rows reads.
    """
    modes, kept_slots = scheme.modes, scheme.kept
    edge, kept_model = (0,) * modes, (0,) * kept_slots
    forward, backward = vectorised(scheme.forward), vectorised(scheme.backward)
    direction = -1 if reverse else 1

    @vectorised
    def take_over(at_boundary: Any, corner: Any, side: Any) -> Any:
        handed = [at_boundary.above(0, 0, mode.roll(direction)) for mode in side]
        return at_boundary.above(0, 1, corner.roll(direction)), handed

    def sweep(work: np.ndarray, at: Layout, start: int, stop: int) -> None:
        lag = at.refinement
        rows, columns = at.rows * lag, at.columns * lag
        tops, sides = (at.reverse_tops, at.reverse_sides) if reverse else (at.tops, at.sides)
        extremes_slot = at.extremes + 2 * reverse
        if start == 0:
            clear(work, tops, columns * modes)
            clear(work, sides, lag * (modes + 1))
            for row in range(lag):
                store(work, sides + row * (modes + 1), splat(work, 1))
            store(work, extremes_slot, (splat(work, 1), splat(work, 1)))
        extremes = load_like(work, extremes_slot, (0, 0))
        for row in range(start, stop):
            slot = sides + row * (modes + 1)
            corner, side = take_over(
                load(work, at.ends + reverse), load(work, slot), load_like(work, slot + 1, edge)
            )
            cell = at.fine + ((rows - row) * columns - 1 if reverse else row * columns)
            kept = (stop - row) * columns - 1 if reverse else (row - start) * columns
            for column in range(columns):
                z, top = load(work, cell), load_like(work, tops + column * modes, edge)
                if reverse and keep:
                    inside = load_like(work, at.kept + kept * kept_slots, kept_model)
                    bottom, side, slope = backward(z, corner, top, side, inside)
                    store(work, cell, slope)
                else:
                    bottom, side, inside = forward(z, corner, top, side)
                    if keep:
                        store(work, at.kept + kept * kept_slots, inside)
                store(work, tops + column * modes, bottom)
                corner = add(corner, top[0])
                if not (reverse and keep):
                    extremes = _widen(corner, extremes)
                cell += direction
                kept += direction
            store(work, slot + lag * (modes + 1), (corner, *side))
        store(work, extremes_slot, extremes)

    # Cached code is linked by name, so sweeps that differ must not share one.
    sweep.__qualname__ = name
    return inner()(sweep)


def _sweeps(name: str, reverse: bool, keep: bool) -> Callable[..., None]:
    """Compile one sweep for each scheme, behind a choice made at run time."""
    first, second, third, fourth, fifth = (
        _sweep(f"{name}_{choice}", scheme, reverse, keep) for choice, scheme in enumerate(SCHEMES)
    )

    def chosen(work: np.ndarray, at: Layout, choice: int, start: int, stop: int) -> None:
        if choice == 0:
            first(work, at, start, stop)
        elif choice == 1:
            second(work, at, start, stop)
        elif choice == 2:
            third(work, at, start, stop)
        elif choice == 3:
            fourth(work, at, start, stop)
        else:
            fifth(work, at, start, stop)

    return inner(inline="always")(chosen)


_add_reach = vectorised(add_reach)
_forward = _sweeps("forward", reverse=False, keep=False)
_keeping = _sweeps("keeping", reverse=False, keep=True)
_reverse = _sweeps("reverse", reverse=True, keep=True)
_sums = _sweep("sums", SUMS, reverse=True, keep=False)


@inner()
def measure(work: np.ndarray, at: Layout) -> None:
    """Fill `reaches`, and the extremes of the sums of z. A pair's first lane has its whole rows."""
    rows, columns = at.rows * at.refinement, at.columns * at.refinement
    _sums(work, at, ZERO, rows)
    clear(work, at.reaches, 2 * len(_MOMENTS))
    edges = (at.reverse_tops + 1, 3, columns), (at.reverse_sides + 4 * at.refinement + 2, 4, rows)
    for part in range(2):
        first, step, count = edges[part]
        moments = load_like(work, at.reaches + part * len(_MOMENTS), _MOMENTS)
        for slot in range(first, first + count * step, step):
            moments = _add_reach(load(work, slot), load(work, slot + 1), moments)
        store(work, at.reaches + part * len(_MOMENTS), moments)


@inner()
def _copy(work: np.ndarray, source: int, target: int, count: int) -> None:
    for offset in range(count):
        store(work, target + offset, load(work, source + offset))


@inner(inline="always")
def solve(work: np.ndarray, at: Layout, choice: int, weights: np.ndarray | None) -> None:
    """Fill `rise` and the extremes of u. If there are weights, prepare for `differentiate`."""
    rows, columns, modes = at.rows * at.refinement, at.columns * at.refinement, _EDGE_SLOTS[choice]
    if weights is None:
        _forward(work, at, choice, ZERO, rows)
    else:
        band = at.band_slots // (columns * _KEPT_SLOTS[choice])
        for start in range(0, rows, band):
            _copy(work, at.tops, at.checkpoints + start // band * columns * modes, columns * modes)
            _keeping(work, at, choice, start, min(start + band, rows))
    rise = splat(work, 0)
    for column in range(columns):
        rise = add(rise, load(work, at.tops + column * modes))
    store(work, at.rise, rise)


@inner(inline="always")
def differentiate(work: np.ndarray, at: Layout, choice: int) -> None:
    """Overwrite z with dk/dz. Only the last band was kept, so the others are solved again."""
    rows, columns, modes = at.rows * at.refinement, at.columns * at.refinement, _EDGE_SLOTS[choice]
    band = at.band_slots // (columns * _KEPT_SLOTS[choice])
    for start in range((rows - 1) // band * band, -1, -band):
        stop = min(start + band, rows)
        if stop < rows:
            _copy(work, at.checkpoints + start // band * columns * modes, at.tops, columns * modes)
            _keeping(work, at, choice, start, stop)
        _reverse(work, at, choice, rows - stop, rows - start)
