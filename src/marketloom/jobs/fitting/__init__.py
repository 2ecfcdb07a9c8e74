"""One module for each family of models. Its `fit(request)` returns the model and its report."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marketloom.core.errors import SettingError
from marketloom.data import Reading


@dataclass(frozen=True)
class Request:
    """What the user asked for. `options` holds only those that they gave."""

    data: Any
    model: str
    options: Mapping[str, Any]
    seed: int
    reading: Reading
    checkpoints: Path | None
    device: str = "cpu"

    def allow(self, names: Collection[str]) -> None:
        """Refuse any option but these."""
        for name in self.options:
            if name not in names:
                raise SettingError(
                    f"--model {self.model} has no setting {name}; it has {', '.join(names)}"
                )

    def pick(self, names: Collection[str]) -> dict[str, Any]:
        """Those of these options that were given."""
        return {name: value for name, value in self.options.items() if name in names}
