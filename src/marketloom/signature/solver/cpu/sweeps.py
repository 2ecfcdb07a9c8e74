"""Sweeps of a scheme over a block's grid, forwards for values and backwards for dk/dz."""

from marketloom.signature.solver.accuracy import SCHEMES, SUMS
from marketloom.signature.solver.cpu.arithmetic import add, vectorised
from marketloom.signature.solver.cpu.lanes import Pointer, advance, load, load_many, splat, store
from marketloom.signature.solver.cpu.layout import Layout
from marketloom.signature.solver.cpu.stages import Stage
from marketloom.signature.solver.symbols import Number, Numbers

_SWEPT = (*SCHEMES, SUMS)
OF_SUMS = _SWEPT.index(SUMS)

_forward = vectorised(
    lambda z, corner, top, side, choice: _SWEPT[choice].forward(z, corner, top, side)
)
_backward = vectorised(
    lambda z, corner, top, side, kept, choice: _SWEPT[choice].backward(z, corner, top, side, kept)
)
_widen = vectorised(lambda u, extremes: (u.max(extremes[0]), u.min(extremes[1])))


@vectorised
def _take_over(on_axis: Number, neighbours: Numbers) -> tuple[Number, Numbers]:
    """The corner and side with which a row starts: those of the strip before, or of the axis."""
    corner, *side = neighbours
    return (on_axis > 0).where(1, corner), [(on_axis > 0).where(0, mode) for mode in side]


def sweep(choice: int, *, reverse: bool, keep: bool) -> Stage:
    """The stage that sweeps the rows from `start` to `stop`, counted in its own direction.

    With `keep`, a forward sweep writes what the reverse sweep over its last band of rows reads. It
    also leaves a checkpoint at the start of each band, from which it can run again.
    """
    modes, kept_slots = _SWEPT[choice].modes, _SWEPT[choice].kept
    side_slots, direction = 1 + modes, -1 if reverse else 1
    writes, reads = keep and not reverse, keep and reverse

    def sweep(work: Pointer, at: Layout, start: int, stop: int) -> None:
        lag, band = at.refinement, at.depth // kept_slots
        rows, columns = at.rows * lag, at.columns * lag
        tops, sides = (at.reverse_tops, at.reverse_sides) if reverse else (at.tops, at.sides)
        extremes_slot, zero, one = at.outcome + 1 + 2 * reverse, splat(work, 0), splat(work, 1)
        if start == 0:
            for slot in range(columns * modes):
                store(work, tops + slot, zero)
            for slot in range(lag * side_slots):
                store(work, sides + slot, zero if slot % side_slots else one)
            store(work, extremes_slot, (one, one))
        extremes = load_many(work, extremes_slot, 2)
        on_axis, neighbour = load(work, at.ends + reverse), advance(work, -direction * at.pairs)
        for row in range(start, stop):
            if writes and row and row % band == 0:
                saved = at.checkpoints + row // band * columns * modes
                source, target = (saved, tops) if row == start else (tops, saved)
                for slot in range(columns * modes):
                    store(work, target + slot, load(work, source + slot))
            slot = sides + row * side_slots
            corner, side = _take_over(on_axis, load_many(neighbour, slot, side_slots))
            cell = at.fine + ((rows - row) * columns - 1 if reverse else row * columns)
            kept = (stop - row) * columns - 1 if reverse else row % band * columns
            for column in range(columns):
                z, top = load(work, cell), load_many(work, tops + column * modes, modes)
                if reads:
                    inside = load_many(work, at.kept + kept * kept_slots, kept_slots)
                    bottom, side, slope = _backward(z, corner, top, side, inside, choice)
                    store(work, cell, slope)
                else:
                    bottom, side, inside = _forward(z, corner, top, side, choice)
                    if writes:
                        store(work, at.kept + kept * kept_slots, inside)
                store(work, tops + column * modes, bottom)
                corner = add(corner, top[0])
                if not reads:
                    extremes = _widen(corner, extremes)
                cell += direction
                kept += direction
            store(work, slot + lag * side_slots, corner)
            store(work, slot + lag * side_slots + 1, side)
        store(work, extremes_slot, extremes)

    return sweep
