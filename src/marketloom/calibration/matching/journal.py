"""The rounds that are finished, kept so that an interrupted matching resumes."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from marketloom import __version__
from marketloom.calibration.matching.knobs import KNOBS
from marketloom.core.days import TradingDays
from marketloom.core.folder import plain
from marketloom.core.progress import log
from marketloom.market import Market


class Journal:
    """`rounds` holds each one's changes of settings, and the slopes that it used."""

    def __init__(
        self, folder: Path | None, market: Market, days: TradingDays, seed: int, budget: int
    ) -> None:
        self.rounds: list[tuple[dict[str, Any], np.ndarray]] = []
        self._file = folder and folder / _name(market, days, seed, budget)
        if self._file:
            with suppress(OSError, ValueError):
                saved = json.loads(self._file.read_text())
                # In the order that a regression gives them, so that sums round alike.
                self.rounds = [(changes, np.array(slopes, order="F")) for changes, slopes in saved]
                log.info("Resuming the matching of facts.")

    def add(self, changes: dict[str, Any], slopes: np.ndarray) -> None:
        self.rounds.append((changes, slopes))
        if self._file:
            self._file.write_text(json.dumps(plain(self.rounds)))


def _name(market: Market, days: TradingDays, seed: int, budget: int) -> str:
    """A name that changes with the data, the settings and, through one day, the simulator."""
    plan = (__version__, market.settings.model_dump_json(), days.window, seed, budget, KNOBS)
    digest = hashlib.sha256(repr(plan).encode())
    for paths in (days.session, market.sample(1, seed=seed)):
        digest.update(paths.values.tobytes())
    return f"rounds-{digest.hexdigest()[:24]}.json"
