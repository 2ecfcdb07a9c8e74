"""The signature kernel, its scores and the path lifts, on NumPy arrays and Torch tensors."""

from marketloom.signature.lifts import Lift, add_basepoint, add_time, add_variation, lead_lag
from marketloom.signature.permutation import TwoSampleTest, two_sample_test
from marketloom.signature.scores import gram, mmd, paired, score
from marketloom.signature.static import CEXP, ID, RBF, SQR, Linear

__all__ = [
    "CEXP",
    "ID",
    "RBF",
    "SQR",
    "Lift",
    "Linear",
    "TwoSampleTest",
    "add_basepoint",
    "add_time",
    "add_variation",
    "gram",
    "lead_lag",
    "mmd",
    "paired",
    "score",
    "two_sample_test",
]
