"""The Neural SPDE, for order books and other fields. `fitting` trains it, with Torch."""

from pathlib import Path

from marketloom.core.folder import Saved
from marketloom.neural.spde.model import NeuralSPDE
from marketloom.neural.spde.windows import Windows

__all__ = ["NeuralSPDE", "Windows", "restore"]


def restore(saved: Saved, folder: Path) -> NeuralSPDE:
    """Open a saved Neural SPDE."""
    return NeuralSPDE.restore(saved)
