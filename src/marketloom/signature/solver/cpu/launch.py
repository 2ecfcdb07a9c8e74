"""Pairs on the CPU."""

from functools import cache

import numpy as np

from marketloom.signature.solver.accuracy import SCHEMES, Verdict
from marketloom.signature.solver.cpu import blocks, grids, layout, packing, verdicts
from marketloom.signature.solver.cpu.stages import address
from marketloom.signature.solver.cpu.sweeps import OF_SUMS, sweep
from marketloom.signature.solver.forms import GIVEN
from marketloom.signature.solver.pairs import Attempt, Pairs, PairSolver

_FIELDS, _NO_WEIGHTS = len(Verdict._fields), np.empty(0)


class CpuSolver(PairSolver):
    def launch(self, pairs: Pairs, dtype: str, parts: int, attempt: Attempt) -> np.ndarray:
        channels = 0 if self.form == GIVEN else self.x.shape[2]
        count, gradient = len(pairs.xs), pairs.weights is not None
        at = layout.plan(count, *self.points, channels, dtype, parts, gradient)
        stages, table = _stages(self.form, dtype, gradient), np.empty((_FIELDS, count))
        arguments = (
            *(layout.workspace(at), at, stages, attempt, self.x, self.y, pairs.xs, pairs.ys),
            _NO_WEIGHTS if pairs.weights is None else pairs.weights,
            *(self.x_gradient, self.y_gradient, table),
        )
        turn, choice = blocks.solve_pairs(*arguments, 0)
        while turn != blocks.DONE:
            if gradient:  # first, since another thread takes a forward sweep to mean both
                stages.reverse[choice] = address(sweep(choice, reverse=True, keep=True), dtype)
            stages.forward[choice] = address(sweep(choice, reverse=False, keep=gradient), dtype)
            turn, choice = blocks.solve_pairs(*arguments, turn)
        return table


@cache
def _stages(form: str, dtype: str, gradient: bool) -> blocks.Stages:
    formed = form != GIVEN
    return blocks.Stages(
        pack=address(packing.move(inward=True), dtype),
        fill=address(grids.fill(form), dtype) if formed else 0,
        difference=address(grids.difference, dtype),
        sums=address(sweep(OF_SUMS, reverse=True, keep=False), dtype),
        foresee=address(verdicts.foresee, dtype),
        judge=address(verdicts.judge, dtype),
        undo_difference=address(grids.undo_difference(form), dtype) if gradient else 0,
        pull_back=address(grids.pull_back(form), dtype) if gradient and formed else 0,
        unpack=address(packing.move(inward=False), dtype) if gradient else 0,
        forward=np.zeros(len(SCHEMES), np.intp),
        reverse=np.zeros(len(SCHEMES), np.intp),
    )
