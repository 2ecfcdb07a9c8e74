"""Stages from points to the static kernel to z, and back again for gradients."""

from marketloom.compiled import inner
from marketloom.signature.solver.accuracy import ACCEPTED
from marketloom.signature.solver.cpu.arithmetic import add, masked, multiply, subtract, vectorised
from marketloom.signature.solver.cpu.lanes import (
    SHARED_ROWS,
    Pointer,
    advance,
    load,
    load_each,
    splat,
    store,
    store_each,
)
from marketloom.signature.solver.cpu.layout import Layout
from marketloom.signature.solver.cpu.stages import Stage, Weights
from marketloom.signature.solver.forms import FORMS, GIVEN
from marketloom.signature.solver.symbols import Number, Numbers

_CHUNK = 32  # terms of a sum at a time, so that those of all rows stay in the first-level cache


@inner(forceinline=True)
def _offsets(first: int, gap: int, last: int, step: int) -> tuple[int, ...]:
    """Those of SHARED_ROWS rows that lie `gap` apart. Past the end the `last` row repeats."""
    second, third, fourth = first + gap, first + 2 * gap, first + 3 * gap
    return (
        first * step,
        (second if second < last else last) * step,
        (third if third < last else last) * step,
        (fourth if fourth < last else last) * step,
    )[:SHARED_ROWS]


@vectorised
def _add_terms(y: Number, xs: Numbers, sums: Numbers, form: str) -> Numbers:
    return [total + FORMS[form].term(x, y) for x, total in zip(xs, sums, strict=True)]


@vectorised
def _add_slopes(
    other: Number, owns: Numbers, weights: Numbers, sums: Numbers, form: str
) -> Numbers:
    terms = zip(owns, weights, sums, strict=True)
    return [total + weight * FORMS[form].slope(own, other) for own, weight, total in terms]


_for_each_row = vectorised(lambda value: [value] * SHARED_ROWS)
_finished = vectorised(lambda sums, form: [FORMS[form].finish(total) for total in sums])
_gain = vectorised(lambda value, form: 1 if form == GIVEN else FORMS[form].gain(value))


def fill(form: str) -> Stage:
    """The stage that computes rows of the static kernel, a few at a time and in two columns."""

    def fill(work: Pointer, at: Layout, first: int, last: int) -> None:
        width, lanes, zeros = at.channels, at.lanes, _for_each_row(splat(work, 0))
        x, y = advance(work, at.x * lanes + at.rows * at.pairs), advance(work, at.y * lanes)
        for row in range(first, last + 1, SHARED_ROWS):
            of_x = _offsets(row, 1, last, -at.pairs)
            of_static = _offsets(row, 1, last, at.stride * lanes)
            for start in range(0, width, _CHUNK):
                done = start + _CHUNK >= width
                stop = width if done else start + _CHUNK
                for column in range(0, at.columns + 1, 2):
                    left = advance(work, (at.static + column) * lanes)
                    right = advance(left, lanes)
                    lefts, rights, both = zeros, zeros, column < at.columns
                    if start:
                        lefts, rights = load_each(left, of_static), load_each(right, of_static)
                    for channel in range(start, stop):
                        xs = load_each(advance(x, channel * at.x_stride * lanes), of_x)
                        slot = column * width + channel
                        lefts = _add_terms(load(y, slot), xs, lefts, form)
                        if both:
                            rights = _add_terms(load(y, slot + width), xs, rights, form)
                    store_each(left, of_static, _finished(lefts, form) if done else lefts)
                    if both:
                        store_each(right, of_static, _finished(rights, form) if done else rights)

    return fill


def difference(work: Pointer, at: Layout, start: int, stop: int) -> None:
    """Rows of z: the static kernel's mixed second difference, shared among a cell's refinements.

    It runs backwards, so that z may overwrite the end of the static kernel.
    """
    for row in range(stop - 1, start - 1, -1):
        above, below = at.static + row * at.stride, at.static + (row + 1) * at.stride
        right = subtract(load(work, below + at.columns), load(work, above + at.columns))
        for column in range(at.columns - 1, -1, -1):
            left = subtract(load(work, below + column), load(work, above + column))
            store(work, at.coarse + row * at.columns + column, subtract(right, left))
            right = left
    parts = at.refinement
    if parts > 1:
        share = splat(work, 1 / (parts * parts))
        for row in range(start * parts, stop * parts):
            for column in range(at.columns):
                z = multiply(load(work, at.coarse + row // parts * at.columns + column), share)
                for part in range(parts):
                    store(work, at.fine + (row * at.columns + column) * parts + part, z)


def undo_difference(form: str) -> Stage:
    """The stage that overwrites the static kernel with its gain times the weighted dk by it."""

    def undo_difference(work: Pointer, at: Layout, weights: Weights) -> None:
        parts, zero = at.refinement, splat(work, 0)
        if parts > 1:
            for cell in range(at.rows * at.columns):
                row, column, total = cell // at.columns, cell % at.columns, zero
                for fine_row in range(row * parts, (row + 1) * parts):
                    first = at.fine + (fine_row * at.columns + column) * parts
                    for part in range(parts):
                        total = add(total, load(work, first + part))
                store(work, at.coarse + cell, multiply(total, splat(work, 1 / (parts * parts))))
        for lane in range(at.lanes):
            pair = lane % at.pairs
            counted = pair < len(weights) and work[(at.verdict + ACCEPTED) * at.lanes + pair] > 0
            work[at.counted * at.lanes + lane] = counted
            work[at.weight * at.lanes + lane] = weights[pair] if counted else 0.0
        weight, accepted = load(work, at.weight), load(work, at.counted)
        for row in range(at.rows + 1):
            left = zero
            for column in range(at.columns + 1):
                cell = at.coarse + row * at.columns + column
                slot = at.static + row * at.stride + column
                below = load(work, cell) if row < at.rows and column < at.columns else zero
                above = load(work, cell - at.columns) if row > 0 and column < at.columns else zero
                right = subtract(below, above)
                gain = multiply(weight, _gain(load(work, slot), form))
                store(work, slot, masked(accepted, multiply(subtract(right, left), gain)))
                left = right

    return undo_difference


def pull_back(form: str) -> Stage:
    """The stage of gradient[i] += the sum over j of static[i, j] * slope(own[i], other[j])."""

    def pull_back(work: Pointer, at: Layout, of_x: int) -> None:
        lanes, zeros = at.lanes, _for_each_row(splat(work, 0))
        # Each path: its first point, its last, and the steps to its next point and channel and
        # through the static kernel.
        x = at.x * lanes + at.rows * at.pairs, at.rows, -at.pairs, at.x_stride * lanes, at.stride
        y = at.y * lanes, at.columns, at.channels * lanes, lanes, 1
        own, last, step, channel_step, static_step = x if of_x else y
        other, other_last, other_step, other_channel_step, other_static_step = y if of_x else x
        to_gradient = (at.x_gradient - at.x if of_x else at.y_gradient - at.y) * lanes
        # Neighbouring points of x overlap, and a load must wait for a store that it overlaps.
        gap = last // SHARED_ROWS + 1
        for first in range(gap):
            of_own = _offsets(first, gap, last, step)
            of_static = _offsets(first, gap, last, static_step * lanes)
            for start in range(0, other_last + 1, 2 * _CHUNK):
                stop = start + 2 * _CHUNK if start + 2 * _CHUNK <= other_last else other_last + 1
                for channel in range(at.channels):
                    line = advance(work, own + channel * channel_step)
                    other_line = advance(work, other + channel * other_channel_step)
                    owns, sums = load_each(line, of_own), zeros
                    for point in range(start, stop):
                        static = advance(work, (at.static + point * other_static_step) * lanes)
                        theirs = load(advance(other_line, point * other_step), 0)
                        sums = _add_slopes(theirs, owns, load_each(static, of_static), sums, form)
                    for row in range(SHARED_ROWS):
                        if first + row * gap <= last:
                            target = advance(line, to_gradient + of_own[row])
                            store(target, 0, add(load(target, 0), sums[row]))

    return pull_back
