"""The fitted GAN: its generator draws trading days, and its discriminator scores any."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from marketloom.core.checks import check_sample
from marketloom.core.days import dates_of
from marketloom.core.errors import SettingError
from marketloom.core.folder import Saved
from marketloom.core.paths import Paths
from marketloom.neural.device import gpu_memory
from marketloom.neural.gan.form import Form
from marketloom.neural.gan.networks import Architecture, Networks
from marketloom.neural.threads import one_thread
from marketloom.scenarios.blocks import shares

# Days are drawn and scored in blocks of one size, since rounding depends on a batch's size.
_BLOCK = 16


@dataclass(frozen=True, eq=False, repr=False)
class DayGAN:
    """Draws days of each symbol in turn, or of one `symbol`. Each opens at its usual price.

    Attributes:
        reach: (low then high, channel) bounds on the generator's output, just past the real days'.
        whole_volume: whether volumes are whole numbers.
    """

    networks: Networks
    form: Form
    times: np.ndarray
    channels: tuple[str, ...]
    symbols: tuple[str, ...]
    reach: np.ndarray
    whole_volume: bool
    symbol: str | None = None

    def __repr__(self) -> str:
        return f"DayGAN({len(self.symbols)} symbols, {self.networks.bars} bars a day)"

    def sample(self, n: int, *, seed: int = 0, start: int = 0) -> Paths:
        """Days `start` to `start + n - 1`, dated on successive weekdays and labelled by symbol."""
        check_sample(n, seed, start, 8 * len(self.times))
        with torch.no_grad(), one_thread(), gpu_memory():
            drawn = [
                self.networks.generate(_BLOCK, share.random).numpy(force=True)[share.kept]
                for share in shares(n, seed, start, _BLOCK)
            ]
        encoded = np.concatenate(drawn).clip(*self.reach[:, :, None])
        days = start + np.arange(n)
        symbol = days % len(self.symbols)
        if self.symbol is not None:
            symbol[:] = self.symbols.index(self.symbol)
        values = self.form.decode(encoded, symbol)
        if self.whole_volume:
            values[:, :, 1:] = values[:, :, 1:].round()
        dates = dates_of(days)
        return Paths(values, self.times, self.channels, dates, np.array(self.symbols)[symbol])

    def columns_of(self, days: Paths, start: int = 0) -> dict[str, np.ndarray]:
        """Sampled days as a table of bars, with a `symbol` if the GAN knows several."""
        table = days.columns(start)
        if self.whole_volume:
            table["volume"] = table["volume"].astype(np.int64)
        table = {name: table[name] for name in ("time", *self.channels)}
        if len(self.symbols) > 1:
            # A spreadsheet would run a name that starts like a formula.
            names = np.strings.lstrip(np.asarray(days.labels), "=+-@\t\r")
            table["symbol"] = names.repeat(len(self.times))
        # Without this mark, a reader would take the window's first bar for a market's open.
        return table | {"generated_by": np.full(len(table["time"]), "gan")}

    def changed(self, changes: Mapping[str, Any]) -> DayGAN:
        """A copy that draws only `{"symbol": NAME}`."""
        if set(changes) != {"symbol"} or str(changes["symbol"]) not in self.symbols:
            raise SettingError(f"a GAN's only setting is symbol, one of {', '.join(self.symbols)}")
        return replace(self, symbol=str(changes["symbol"]))

    def on(self, device: str) -> DayGAN:
        """A copy that samples on the device that Torch knows by this name."""
        return replace(self, networks=deepcopy(self.networks).to(device))

    def scores(self, days: Paths, seed: int = 0) -> np.ndarray:
        """The discriminator's probability that each day, of a symbol that it knows, is real."""
        jitter = np.random.default_rng(seed).random((len(days), *self.form.profile.shape))
        encoded = self.form.encode(self.on_ticks(days), self._numbers(days), jitter)
        return judged(self.networks, encoded)[1]

    def on_ticks(self, days: Paths) -> Paths:
        """Real days of the symbols that it knows, as it is trained on them."""
        return self.form.on_ticks(days, self._numbers(days))

    def noise_scores(self, n: int, seed: int = 0) -> np.ndarray:
        """The control: `scores` of white noise, as large as real days in the networks' units."""
        noise = np.random.default_rng(seed).standard_normal((n, *self.form.profile.shape), "f4")
        return judged(self.networks, noise)[1]

    def saved(self) -> Saved:
        settings = {
            "architecture": self.networks.architecture.model_dump(),
            "channels": self.channels,
            "symbols": self.symbols,
            "whole_volume": self.whole_volume,
        }
        arrays = {
            f"networks/{k}": weight.numpy(force=True)
            for k, weight in self.networks.state_dict().items()
        }
        arrays |= {f"form/{name}": array for name, array in asdict(self.form).items()}
        return Saved("gan", settings, arrays | {"times": self.times, "reach": self.reach})

    def _numbers(self, days: Paths) -> np.ndarray:
        return np.searchsorted(self.symbols, np.asarray(days.labels, dtype=str))


def restore(saved: Saved, folder: Path) -> DayGAN:
    """Open a saved GAN."""
    settings, times = saved.settings, saved.arrays["times"]

    def part(prefix: str) -> dict[str, np.ndarray]:
        return {k.removeprefix(prefix): a for k, a in saved.arrays.items() if k.startswith(prefix)}

    with torch.device("meta"):
        networks = Networks(Architecture.parse(settings["architecture"]), len(times) - 1)
    networks.load_state_dict(
        {k: torch.tensor(a) for k, a in part("networks/").items()}, assign=True
    )
    return DayGAN(
        networks.eval(),
        Form(**part("form/")),
        times,
        tuple(settings["channels"]),
        tuple(settings["symbols"]),
        saved.arrays["reach"],
        settings["whole_volume"],
    )


def judged(networks: Networks, encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The discriminator's (day, feature) features of encoded days, and its (day,) probabilities."""
    discriminator = networks.discriminator
    with torch.no_grad(), one_thread(), gpu_memory():
        blocks = torch.from_numpy(encoded).to(networks.device).split(_BLOCK)
        features = torch.cat([discriminator.features(block) for block in blocks])
        scores = discriminator.head(features).double().sigmoid()
        return features.double().numpy(force=True), scores.numpy(force=True)
