"""Open a model: a saved folder, a market's TOML file or a preset."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from marketloom.core.errors import ModelError, SettingError
from marketloom.core.folder import damaged, read_model
from marketloom.core.model import Model, is_model
from marketloom.core.output import recover
from marketloom.core.paths import Paths
from marketloom.core.timeline import without_closures
from marketloom.neural.device import resolve
lazy from marketloom import data
lazy from marketloom.data import Reading
lazy from marketloom.market import Market

# A saved kind is `package` or `package.variant`; the package's `restore(saved, folder)` opens it.
_PACKAGES = {
    "market": "marketloom.market",
    "baseline": "marketloom.baselines",
    "sde": "marketloom.neural.sde",
    "spde": "marketloom.neural.spde",
    "gan": "marketloom.neural.gan",
}


def load(
    model: str | Path | Model,
    changes: Mapping[str, Any] | None = None,
    *,
    fundamental: Any = None,
    reading: Reading | None = None,
    device: str = "auto",
) -> Model:
    """The model that a folder, a `.toml` file or a preset's name stands for.

    Args:
        changes: settings to change, by name.
        fundamental: a path model, its folder, or prices, for a market's value to follow.
        reading: how to read those prices.
        device: `auto`, `cpu` or `cuda`, for a neural model. `auto` is the CPU.
    """
    opened = _open(model) if isinstance(model, str | Path) else model
    if changes:
        if not hasattr(opened, "changed"):
            raise SettingError("this model has no settings for --set to change")
        opened = opened.changed(changes)
    if fundamental is not None:
        if not hasattr(opened, "driven_by"):
            raise SettingError("--fundamental needs a market; this model has no order book")
        opened = opened.driven_by(_value_paths(fundamental, reading))
    return _placed(opened, device)


def load_market(
    model: str | Path | Model,
    changes: Mapping[str, Any] | None = None,
    *,
    fundamental: Any = None,
    reading: Reading | None = None,
) -> Market:
    """`load`, for a job that needs an order book."""
    market = load(model, changes, fundamental=fundamental, reading=reading)
    if not isinstance(market, Market):
        raise ModelError(
            "this model is not a market: it has no order book. Give a preset, a market's TOML file "
            "or the output of calibrate; a path model can be its --fundamental"
        )
    return market


def _placed(model: Any, device: str) -> Any:
    """A model that samples on `device`. With `auto`, it stays where it is."""
    name = resolve(device)
    if device != "auto" and hasattr(model, "on"):
        return model.on(name)
    if name != "cpu":
        raise SettingError("only neural models run on a GPU; leave out --device")
    return model


def _value_paths(source: Any, reading: Reading | None) -> Model | Paths:
    if isinstance(source, str | Path) and Path(source, "model.json").exists():
        return _open(source)
    if isinstance(source, Paths) or is_model(source):
        return source
    kind = data.kind_of(source, reading)
    if kind == "paths":
        return data.read_paths(source, reading)
    if kind == "series":
        return without_closures(data.align(source, reading))[0]
    return data.trading_days(source, reading).session


def _open(model: str | Path) -> Model:
    path = Path(model)
    recover(path)
    if not path.is_dir():
        return Market(model)
    saved = read_model(path)
    package = _PACKAGES.get(saved.kind.partition(".")[0])
    if package is None:
        raise ModelError(f"{path} holds a model of kind {saved.kind!r}, unknown to this version")
    try:
        return import_module(package).restore(saved, path)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise damaged(path, error) from None
