"""Compile the kernel for an H100 from the arguments of real launches, with no GPU at hand."""

import json
from types import SimpleNamespace

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget

from marketloom.signature.solver.accuracy import FINITE_DIFFERENCES, Accuracy
from marketloom.signature.solver.forms import GAUSSIAN, GIVEN, INNER_PRODUCT
from marketloom.signature.solver.gpu import blocks
from marketloom.signature.solver.gpu.launch import GpuSolver
from marketloom.signature.solver.pairs import Attempt, Pairs

# Each scheme, static kernel and precision, with and without gradients and refinement.
CASES = [
    (0, GAUSSIAN, "float32", True, 1),
    (1, INNER_PRODUCT, "float64", True, 3),
    (2, GAUSSIAN, "float32", False, 1),
    (3, GAUSSIAN, "float64", False, 1),
    (FINITE_DIFFERENCES, GIVEN, "float32", True, 2),
]


class CompileOnly:
    def __init__(self, kernel):
        self.kernel = kernel

    def __getitem__(self, grid):
        def compile_launch(*arguments, **settings):
            compiled = self.kernel.warmup(*arguments, grid=grid, **settings)
            facts = {"arch": compiled.metadata.target.arch, "shared": compiled.metadata.shared}
            print(json.dumps(facts | {"bytes": len(compiled.asm["cubin"])}), flush=True)

        return compile_launch


if __name__ == "__main__":
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_device=lambda: 0,
            get_current_stream=lambda device: 0,
            get_current_target=lambda: GPUTarget("cuda", 90, 32),
        )
    )
    blocks.solve_pairs = CompileOnly(blocks.solve_pairs)
    paths, picks = torch.zeros(2, 64, 3, dtype=torch.float64), np.arange(2)
    for choice, form, dtype, gradient, parts in CASES:
        solver = GpuSolver(form, Accuracy(1e-4, None, dtype, dtype), 1.0, *[paths] * 4)
        attempt = Attempt(choice, choice != FINITE_DIFFERENCES, 1e-4, 1e-6)
        pairs = Pairs(picks, picks, np.ones(2) if gradient else None)
        solver.launch(pairs, dtype, parts, attempt)
