"""The solver as a Torch operation."""

from typing import Any

import torch
from torch.autograd.function import once_differentiable

from marketloom.signature.arrays import to_numpy
from marketloom.signature.solver import Problem


class Kernels(torch.autograd.Function):
    """A problem's kernels, from its float64 inputs.

    A sum's weights are known beforehand, so its gradients come from the same pass as its value. A
    matrix is solved again once its weights arrive, since keeping grids would cost memory per pair.
    """

    @staticmethod
    def forward(ctx: Any, problem: Problem, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        ctx.problem, ctx.device = problem, x.device
        wanted = tuple(need and problem.summed for need in ctx.needs_input_grad[1:])
        kernels, ctx.gradients = problem.solve(to_numpy(x), to_numpy(y), wanted)
        if not problem.summed:
            ctx.save_for_backward(x, y)
        return torch.from_numpy(kernels).to(ctx.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        if ctx.problem.summed:
            gradients = [g if g is None else g * weights.item() for g in ctx.gradients]
        else:
            inputs, wanted = map(to_numpy, ctx.saved_tensors), ctx.needs_input_grad[1:]
            gradients = ctx.problem.solve(*inputs, wanted, to_numpy(weights)).gradients
        return None, *(g if g is None else torch.from_numpy(g).to(ctx.device) for g in gradients)
