"""A fitted GAN's discriminator, as calibration uses it."""

from pathlib import Path

import numpy as np

from marketloom.core.errors import DataError, ModelError
from marketloom.core.folder import damaged, read_model
from marketloom.core.paths import Paths
from marketloom.neural.gan.form import Form
from marketloom.neural.gan.model import DayGAN, judged, restore


class Critic:
    """A GAN's discriminator, for days that should resemble `real`: of any symbol and window.

    Every day is put in the units of `real`, so a wrong level of volatility or volume shows.
    """

    def __init__(self, gan: DayGAN | Path, real: Paths, device: str = "cpu") -> None:
        gan = gan if isinstance(gan, DayGAN) else _open(gan)
        _check_suited(gan, real)
        self._networks = gan.on(device).networks
        kept = [name for name in real.channels if name != "volume" or name in gan.channels]
        self._form = Form.of(real.select(kept), np.zeros(len(real), int))
        self._jitter = np.random.default_rng(0).random(self._form.profile.shape)

    def __call__(self, days: Paths) -> tuple[np.ndarray, np.ndarray]:
        """Each day's features, and the probability that it is real."""
        encoded = self._form.encode(days, np.zeros(len(days), int), self._jitter)
        return judged(self._networks, encoded)


def _open(folder: Path) -> DayGAN:
    saved = read_model(folder)
    if saved.kind != "gan":
        raise ModelError(f"{folder} is not a GAN; make one with `fit --model gan`")
    try:
        return restore(saved, folder)
    except (ValueError, KeyError, TypeError, RuntimeError) as error:
        raise damaged(folder, error) from None


def _check_suited(gan: DayGAN, real: Paths) -> None:
    if not {"close", "mid"} & set(real.channels) or real.times.ndim > 1:
        raise DataError("a GAN scores trading days, not other paths; use --objective signature")
    if "volume" in gan.channels and "volume" not in real.channels:
        raise DataError("the GAN needs volumes and the data has none; fit one on prices alone")
    own, given = (np.diff(times).min() for times in (gan.times, real.times))
    if own != given:
        raise DataError(
            f"the GAN knows bars of {own:g} s and the data has bars of {given:g} s; "
            "give both the same --bar-seconds"
        )
    if gan.networks.architecture.layers == "dense" and len(gan.times) != len(real.times):
        raise DataError("a GAN of dense layers scores only days of its own length; check --window")
