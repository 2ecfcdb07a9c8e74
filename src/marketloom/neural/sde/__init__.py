"""The Neural SDE (Issa, Horvath, Lemercier and Salvi, 2023). `fitting` trains it, with Torch."""

from pathlib import Path

from marketloom.core.folder import Saved
from marketloom.neural.sde.model import NeuralSDE
from marketloom.neural.sde.network import Architecture

__all__ = ["Architecture", "NeuralSDE", "restore"]


def restore(saved: Saved, folder: Path) -> NeuralSDE:
    """Open a saved Neural SDE."""
    return NeuralSDE.restore(saved)
