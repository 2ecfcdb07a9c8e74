"""These tests run on a GPU where there is one, and otherwise under Triton's interpreter."""

import os
from contextlib import contextmanager
from dataclasses import replace

import pytest
import torch

from marketloom.signature import arrays

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads this as it is imported


@pytest.fixture
def gpu(monkeypatch):
    """A context whose value is the device on which tensors reach the Triton kernel."""
    interpreter = pytest.importorskip("triton.runtime.interpreter").interpreter_builder
    # Checks for integer overflow take a third of the interpreter's time, and it ignores them.
    monkeypatch.setattr(
        interpreter, "options", replace(interpreter.options, sanitize_overflow=False)
    )

    @contextmanager
    def routed():
        device = "cuda" if torch.cuda.is_available() else "cpu"
        with monkeypatch.context() as patch:
            patch.setattr(arrays, "_IS_GPU", f"is_{device}")
            patch.setattr("marketloom.signature.solver.problems.CpuSolver", None)
            yield device

    return routed
