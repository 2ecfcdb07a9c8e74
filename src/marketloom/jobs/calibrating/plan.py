"""The arguments of `calibrate` that are the same for each part of the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marketloom.core.cluster import Workers

Vary = Mapping[str, Any]


@dataclass(frozen=True)
class Plan:
    """As `calibrate` documents them. `checkpoints` is the folder that outlives an interruption."""

    vary: Vary
    objective: str
    gan: str | Path | None
    search: str
    budget: int
    holdout: float
    seed: int
    device: str
    workers: Workers
    checkpoints: Path | None = None
