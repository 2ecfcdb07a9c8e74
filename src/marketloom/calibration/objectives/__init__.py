"""Objectives by name. A new one is a file with an `Objective`, and a line in `OBJECTIVES`."""

from importlib import import_module
from pathlib import Path

from marketloom.calibration.objectives.base import Objective
from marketloom.core.errors import SettingError
from marketloom.core.paths import Paths

# Imported on first use, since some need Torch.
OBJECTIVES = {
    "signature": "signature.SignatureScore",
    "moments": "moments.SimulatedMoments",
    "discriminator": "discriminator.MeanDiscriminator",
    "features": "features.FeatureEnergy",
}

__all__ = ["OBJECTIVES", "Objective", "check_objective", "make_objective", "objective_class"]


def objective_class(name: str) -> type[Objective]:
    """The named objective."""
    if name not in OBJECTIVES:
        raise SettingError(f"objective must be one of {', '.join(OBJECTIVES)}, not {name!r}")
    module, _, attribute = OBJECTIVES[name].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)


def check_objective(name: str, gan: str | Path | None) -> None:
    """Refuse an unknown objective, or a GAN for one that uses none."""
    if not objective_class(name).needs_gan and gan is not None:
        raise SettingError(f"the {name} objective uses no GAN; leave out --gan")


def make_objective(
    name: str, real: Paths, gan: str | Path | None = None, device: str = "cpu"
) -> Objective:
    """The named objective, fitted to real paths. `gan` is a model's folder, to run on `device`."""
    check_objective(name, gan)
    if objective_class(name).needs_gan and gan is None:
        raise SettingError(f"the {name} objective needs a GAN, a folder from `fit --model gan`")
    return objective_class(name)(real, *([] if gan is None else [Path(gan), device]))
