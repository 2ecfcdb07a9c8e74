"""The solver as a Torch operation."""

from typing import Any

import torch
from torch.autograd.function import once_differentiable

from marketloom.signature.arrays import Array, for_solver, to_numpy
from marketloom.signature.solver import Problem, Solution, solve


class Total(torch.autograd.Function):
    """The problems' sums of kernels, each times its factor, from their float64 x and y in turn.

    The weights are known beforehand, so the gradients come from the same pass as the value.
    """

    @staticmethod
    def forward(
        ctx: Any, problems: list[Problem], factors: list[float], *paths: torch.Tensor
    ) -> torch.Tensor:
        inputs, wanted = map(for_solver, paths), iter(ctx.needs_input_grad[2:])
        solutions = [
            Solution(problem, next(inputs), next(inputs), (next(wanted), next(wanted)))
            for problem in problems
        ]
        terms = list(zip(solve(solutions), factors, strict=True))
        ctx.gradients = [(g, factor) for solution, factor in terms for g in solution.gradients]
        return paths[0].new_full((), sum(float(s.kernels) * factor for s, factor in terms))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weight: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        scale = weight.item()
        gradients = [g if g is None else g * (factor * scale) for g, factor in ctx.gradients]
        return None, None, *_tensors(gradients, weight)


class Matrix(torch.autograd.Function):
    """A problem's matrix of kernels, from its float64 inputs.

    It is solved again once its weights arrive, since keeping grids would cost memory per pair.
    """

    @staticmethod
    def forward(ctx: Any, problem: Problem, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        ctx.problem = problem
        ctx.save_for_backward(x, y)
        (solution,) = solve([Solution(problem, for_solver(x), for_solver(y))])
        return torch.from_numpy(solution.kernels).to(x.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, weights: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (x, y), wanted = map(for_solver, ctx.saved_tensors), ctx.needs_input_grad[1:]
        (solution,) = solve([Solution(ctx.problem, x, y, wanted, to_numpy(weights))])
        return None, *_tensors(solution.gradients, weights)


def _tensors(gradients: list[Array], model: torch.Tensor) -> list[torch.Tensor | None]:
    return [g if g is None else torch.as_tensor(g, device=model.device) for g in gradients]
