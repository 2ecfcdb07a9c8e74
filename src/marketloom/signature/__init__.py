"""The signature kernel, its scores and the path lifts, on NumPy arrays and Torch tensors."""

from marketloom.signature.lifts import Lift, add_basepoint, add_time, add_variation, lead_lag
from marketloom.signature.permutation import TwoSampleTest, two_sample_test
from marketloom.signature.scores import gram, mmd, paired, score
from marketloom.signature.static.base import StaticKernel
from marketloom.signature.static.cexp import CEXP
from marketloom.signature.static.linear import Linear
from marketloom.signature.static.rbf import ID, RBF
from marketloom.signature.static.sqr import SQR

__all__ = [
    "CEXP",
    "ID",
    "RBF",
    "SQR",
    "Lift",
    "Linear",
    "StaticKernel",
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
