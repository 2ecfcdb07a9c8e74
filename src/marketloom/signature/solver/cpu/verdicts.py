"""Stages that apply the error estimates to a block. A pair's results are in its first lane."""

from marketloom.compiled import inner
from marketloom.signature.solver import accuracy
from marketloom.signature.solver.accuracy import NEEDED, REACHES, SCHEMES, SUMS, Verdict
from marketloom.signature.solver.cpu.arithmetic import add, vectorised
from marketloom.signature.solver.cpu.lanes import Pointer, advance, load, load_many, splat, store
from marketloom.signature.solver.cpu.layout import OUTCOMES, Layout
from marketloom.signature.solver.cpu.stages import Table
from marketloom.signature.solver.symbols import Number, Numbers

_EDGE_SLOTS = tuple(scheme.modes for scheme in SCHEMES)
_SUMS = SUMS.modes

_add_reach = vectorised(accuracy.add_reach)
_foresee, _unjudged = vectorised(accuracy.foresee), vectorised(accuracy.unjudged)
_no_reaches = vectorised(lambda zero: [zero] * REACHES)


@vectorised
def _join_reaches(ours: Numbers, theirs: Numbers) -> Numbers:
    return ours[0].max(theirs[0]), *(a + b for a, b in zip(ours[1:], theirs[1:], strict=True))


@vectorised
def _join_outcomes(ours: Numbers, theirs: Numbers) -> Numbers:
    rises, *extremes = zip(ours, theirs, strict=True)
    return sum(rises), *(a.min(b) if n % 2 else a.max(b) for n, (a, b) in enumerate(extremes))


@vectorised
def _judge(
    tolerance: Number,
    rounding: Number,
    gradient: Number,
    choice: Number,
    reaches: Numbers,
    outcome: Numbers,
) -> Verdict:
    rise, highest, lowest, highest_sum, lowest_sum = outcome
    outcome = rise, highest.max(0 - lowest), lowest_sum - 1, highest_sum - 1
    return accuracy.judge(tolerance, rounding, gradient, choice, reaches, outcome)


def foresee(
    work: Pointer, at: Layout, pairs: int, choice: int, tolerance: float, gradient: int
) -> int:
    """After the reverse sweep of SUMS, fill `reaches` and return the block's choice of scheme."""
    reaches = _no_reaches(splat(work, 0))
    for column in range(at.columns * at.refinement):
        top = at.reverse_tops + column * _SUMS
        reaches = _add_reach(load(work, top + 1), load(work, top + 2), reaches)
    gap = at.lanes // 2
    while gap >= at.pairs:
        store(work, at.reaches, reaches)
        reaches = _join_reaches(reaches, load_many(advance(work, gap), at.reaches, REACHES))
        gap //= 2
    for row in range(at.rows * at.refinement):  # which ended in the first strip
        side = at.reverse_sides + (row + at.refinement) * (1 + _SUMS) + 1
        reaches = _add_reach(load(work, side + 1), load(work, side + 2), reaches)
    store(work, at.reaches, reaches)
    needed = _foresee(splat(work, tolerance), splat(work, gradient), reaches)
    store(work, at.verdict + NEEDED, needed)
    return _enough(work, at, pairs, choice)


def judge(
    work: Pointer,
    at: Layout,
    pairs: int,
    choice: int,
    tolerance: float,
    gradient: int,
    rounding: float,
    adaptive: int,
    verdicts: Table,
    start: int,
) -> int:
    """After a forward sweep, fill `verdicts` from column `start`, and choose a scheme again."""
    rise = splat(work, 0)
    for column in range(at.columns * at.refinement):
        rise = add(rise, load(work, at.tops + column * _EDGE_SLOTS[choice]))
    store(work, at.outcome, rise)
    outcome, gap = load_many(work, at.outcome, OUTCOMES), at.lanes // 2
    while gap >= at.pairs:
        outcome = _join_outcomes(outcome, load_many(advance(work, gap), at.outcome, OUTCOMES))
        store(work, at.outcome, outcome)
        gap //= 2
    if adaptive:
        verdict = _judge(
            splat(work, tolerance),
            splat(work, rounding),
            splat(work, gradient),
            splat(work, choice),
            load_many(work, at.reaches, REACHES),
            outcome,
        )
    else:
        verdict = _unjudged(outcome[0])
    store(work, at.verdict, verdict)
    for field in range(len(verdicts)):
        for pair in range(pairs):
            verdicts[field, start + pair] = work[(at.verdict + field) * at.lanes + pair]
    return _enough(work, at, pairs, choice)


@inner()
def _enough(work: Pointer, at: Layout, pairs: int, choice: int) -> int:
    """The first scheme from `choice` that suits all of the `pairs` but the stragglers."""
    while True:
        above = 0
        for pair in range(pairs):
            above += work[(at.verdict + NEEDED) * at.lanes + pair] > choice
        if above * at.pairs <= at.stragglers * pairs:
            return choice
        choice += 1
