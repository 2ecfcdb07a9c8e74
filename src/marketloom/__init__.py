"""Learn a market from data, produce more of it, see how real it is, and trade against it."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.2.0"

# Each name of `__init__.pyi` is imported on first use, so that the command line starts fast.
_STUB = Path(__file__).with_suffix(".pyi").read_text(encoding="utf-8")
_HOMES = {name: home for home, name in re.findall(r"^from (\S+) import (\w+)", _STUB, re.M)}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'marketloom' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
