"""Fit the named parameters of any model to real paths, and say how sure the fit is."""

from marketloom.calibration.findings import findings
from marketloom.calibration.objectives import (
    OBJECTIVES,
    Objective,
    check_objective,
    make_objective,
    objective_class,
)
from marketloom.calibration.search.estimate import (
    BUDGET,
    LEAST_BUDGET,
    SEARCHES,
    Estimate,
    check_search,
    estimate,
)
from marketloom.calibration.search.landscape import landscape
from marketloom.calibration.space import Parameter, Space
from marketloom.calibration.split import FEWEST_DATES, LEVEL, hold_back
from marketloom.calibration.target import target_of
from marketloom.calibration.trials import Trials

__all__ = [
    "BUDGET",
    "FEWEST_DATES",
    "LEAST_BUDGET",
    "LEVEL",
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
    "target_of",
]
