"""Open a model: a saved folder, a market's TOML file or a preset."""

from importlib import import_module
from pathlib import Path

from marketloom.core.errors import ModelError
from marketloom.core.folder import damaged, read_model
from marketloom.core.model import Model
from marketloom.core.output import recover

# A saved kind is `package` or `package.variant`; the package's `restore(saved, folder)` opens it.
_PACKAGES = {
    "market": "marketloom.market",
    "baseline": "marketloom.baselines",
    "sde": "marketloom.neural.sde",
    "gan": "marketloom.neural.gan",
}


def load(model: str | Path | Model) -> Model:
    """The model that a folder, a `.toml` file or a preset's name stands for."""
    if not isinstance(model, str | Path):
        return model
    path = Path(model)
    recover(path)
    if not path.is_dir():
        from marketloom.market import Market

        return Market(model)
    saved = read_model(path)
    package = _PACKAGES.get(saved.kind.partition(".")[0])
    if package is None:
        raise ModelError(f"{path} holds a model of kind {saved.kind!r}, unknown to this version")
    try:
        return import_module(package).restore(saved, path)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise damaged(path, error) from None
