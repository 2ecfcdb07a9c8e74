"""Classical models of paths, behind the same interface as the neural ones."""

from pathlib import Path

from marketloom.baselines.autoregression import autoregression_draws
from marketloom.baselines.baseline import Baseline
from marketloom.baselines.bergomi import RoughBergomi
from marketloom.baselines.bootstrap import BlockBootstrap
from marketloom.baselines.garch import Garch
from marketloom.baselines.gbm import GeometricBrownianMotion
from marketloom.core.folder import Saved

BASELINES: dict[str, type[Baseline]] = {
    model.kind.removeprefix("baseline."): model
    for model in (GeometricBrownianMotion, RoughBergomi, Garch, BlockBootstrap)
}

__all__ = ["BASELINES", "Baseline", "autoregression_draws", "restore"]


def restore(saved: Saved, folder: Path) -> Baseline:
    """Open a saved baseline."""
    return BASELINES[saved.kind.removeprefix("baseline.")].restore(saved)
