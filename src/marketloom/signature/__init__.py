"""The signature kernel, its scores and the path lifts, on NumPy arrays and Torch tensors."""

from marketloom.signature.lifts import add_basepoint, add_time, add_variation, lead_lag
from marketloom.signature.scaling import Lift

__all__ = ["Lift", "add_basepoint", "add_time", "add_variation", "lead_lag"]
