"""Fit the named parameters of any model to real paths, and say how sure the fit is."""

from marketloom.calibration.estimate import BUDGET, SEARCHES, Estimate, check_search, estimate
from marketloom.calibration.findings import findings
from marketloom.calibration.landscape import landscape
from marketloom.calibration.objectives import (
    OBJECTIVES,
    Objective,
    check_objective,
    make_objective,
    objective_class,
)
from marketloom.calibration.space import Parameter, Space
from marketloom.calibration.split import hold_back
from marketloom.calibration.trials import Trials

__all__ = [
    "BUDGET",
    "OBJECTIVES",
    "SEARCHES",
    "Estimate",
    "Objective",
    "Parameter",
    "Space",
    "Trials",
    "check_objective",
    "check_search",
    "estimate",
    "findings",
    "hold_back",
    "landscape",
    "make_objective",
    "objective_class",
]
