"""The generator and the discriminator. Days are (day, channel, bar): returns, then volumes.

The generator upsamples a latent vector through convolutions and self-attention. The discriminator
goes back down by strided convolutions, and judges the day's mean of every layer: a set of learnt
stylised facts, whose number does not depend on the day's length. Attention works on every eighth
bar, where it costs 1/64 as much.

A few hundred latent numbers cannot make 716 nearly independent ones, so each bar also gets noise
of its own. The network then sets, bar by bar, the size s and the bounce c of that noise, e and u:

    return_t = s_t (e_t + c_t e_(t-1) + sum over 0 < k < 8 of w_k e_(t-k))
    volume_t = a_t + b_t u_t.

It sees e only through the absolute values of its recent sums, so volume can follow the size of a
move, yet returns have no drift. A discriminator cannot police that: a bias of 0.05 a bar would
double the mean square of a day's return.
"""

from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from marketloom.core.settings import Settings
from marketloom.neural.gan.attention import SelfAttention

_SLOPE, _DROPOUT = 0.2, 0.1
_COARSE, _LAGS = 8, 8
_RUNS = (1, 2, 4, 8)
_WHOLE = slice(None)
# About the mean absolute value of a standard normal, and of an encoded return.
_USUAL_NOISE, _USUAL_RETURN = 0.8, 0.75
# The effect of a unit output on w, on c (as a share of w's), on a and on b.
_ECHO_GAIN, _BOUNCE_GAIN, _VOLUME_GAIN, _VOLUME_NOISE_GAIN = 0.1, 0.3, 2, 0.6
_UP, _DOWN, _DENSE = (32, 24, 16), (24, 32, 48), 256


class Architecture(Settings):
    """`layers` can drop the attention, or be the paper's feed-forward ablation.

    Without `bar_noise` a day is a linear output of the latent vector's features, as in the paper.
    """

    latent: int = Field(200, ge=1, le=4096)
    layers: Literal["attention", "convolution", "dense"] = "attention"
    volume: bool = True
    bar_noise: bool = True

    @property
    def channels(self) -> int:
        return 1 + self.volume


class Networks(nn.Module):
    """Both sides, so that they are averaged and kept together."""

    def __init__(self, architecture: Architecture, bars: int) -> None:
        super().__init__()
        self.architecture, self.bars = architecture, bars
        dense = architecture.layers == "dense"
        self.generator = (DenseGenerator if dense else Generator)(architecture, bars)
        self.discriminator: Discriminator | DenseDiscriminator = (
            DenseDiscriminator(architecture, bars) if dense else Discriminator(architecture)
        )

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def generate(self, count: int, random: np.random.Generator) -> Tensor:
        """Encoded days."""
        shapes = [(self.architecture.latent,), (self.architecture.channels, self.bars + _LAGS - 1)]
        draws = (random.standard_normal((count, *shape), np.float32) for shape in shapes)
        return self.generator(*(torch.from_numpy(draw).to(self.device) for draw in draws))


class Generator(nn.Module):
    def __init__(self, architecture: Architecture, bars: int) -> None:
        super().__init__()
        self.bars, self.noisy = bars, architecture.bar_noise
        channels, (wide, middle, narrow) = architecture.channels, _UP
        self.course = nn.Linear(architecture.latent, wide * -(-bars // _COARSE))
        self.level = nn.Linear(architecture.latent, wide)
        self.layers = nn.Sequential(
            *_convolution(wide, wide, 3),
            _attention(architecture, wide),
            nn.Dropout(_DROPOUT),
            nn.Upsample(scale_factor=2),
            *_convolution(wide, middle, 3),
            nn.Upsample(scale_factor=2),
            *_convolution(middle, narrow, 3),
            nn.Upsample(scale_factor=2),
        )
        noises = self.noisy * (len(_RUNS) + architecture.volume)
        self.fine = nn.Sequential(*_convolution(narrow + noises, narrow, 5))
        self.out = nn.Conv1d(narrow, 2 * channels if self.noisy else channels, 1)
        self.trend = nn.Linear(architecture.latent, 2 * narrow, bias=False)
        if self.noisy:
            self.echo = nn.Parameter(torch.zeros(_LAGS - 1, 1))
            nn.init.normal_(self.out.weight, std=0.05)
            self.out.bias = nn.Parameter(torch.zeros(self.out.out_channels))

    def forward(self, latent: Tensor, noise: Tensor) -> Tensor:
        coarse = self.course(latent).unflatten(1, (_UP[0], -1)) + self.level(latent)[:, :, None]
        features = self.layers(coarse)[:, :, : self.bars]
        # The day's level and tilt get a short way to the output, or they come out too alike.
        level, tilt = self.trend(latent)[:, :, None].chunk(2, dim=1)
        features = features + level + tilt * torch.linspace(-1, 1, self.bars, device=tilt.device)
        if not self.noisy:
            return self.out(self.fine(features))
        shock, busy = noise[:, :1, -self.bars :], noise[:, 1:, -self.bars :]
        earlier = noise[:, 0, :-1].unfold(1, self.bars, 1)
        runs = [(shock + earlier[:, _LAGS - n :].sum(1, keepdim=True)) / n**0.5 for n in _RUNS]
        sizes = torch.cat(runs, dim=1).abs() - _USUAL_NOISE
        out = self.out(self.fine(torch.cat([features, sizes, busy], dim=1)))
        bounce = _BOUNCE_GAIN * out[:, 1:2] * earlier[:, -1:]
        echo = (self.echo * earlier).sum(dim=1, keepdim=True) + bounce
        moves = _size(out[:, :1]) * (shock + _ECHO_GAIN * echo)
        if not busy.shape[1]:
            return moves
        volumes = _VOLUME_GAIN * out[:, -2:-1] + _VOLUME_NOISE_GAIN * _size(out[:, -1:]) * busy
        return torch.cat([moves, volumes], dim=1)


class Discriminator(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        narrow, middle, wide = _DOWN
        self.stages = nn.ModuleList(
            [
                nn.Sequential(*_convolution(architecture.channels + 2, narrow, 5, stride=2)),
                nn.Sequential(*_convolution(narrow, middle, 3, stride=2)),
                nn.Sequential(
                    *_convolution(middle, wide, 3, stride=2),
                    _attention(architecture, wide),
                    *_convolution(wide, wide, 1),
                ),
            ]
        )
        self.head = nn.Sequential(*_dense(sum(_DOWN), 64), nn.Linear(64, 1), nn.Flatten(0))

    def features(self, days: Tensor, part: slice = _WHOLE) -> Tensor:
        """(day, feature) means over `part` of the day."""
        clock = torch.linspace(-1, 1, days.shape[2], device=days.device).expand(len(days), 1, -1)
        sizes = 2 * (days[:, :1].abs() - _USUAL_RETURN)
        x, means = torch.cat([days, sizes, clock], dim=1)[..., part], []
        for stage in self.stages:
            x = stage(x)
            means.append(x.mean(dim=2))
        return torch.cat(means, dim=1)


class DenseGenerator(nn.Module):
    def __init__(self, architecture: Architecture, bars: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *_dense(architecture.latent, _DENSE),
            *_dense(_DENSE, _DENSE),
            nn.Linear(_DENSE, architecture.channels * bars),
            nn.Unflatten(1, (-1, bars)),
        )

    def forward(self, latent: Tensor, noise: Tensor) -> Tensor:
        return self.layers(latent)


class DenseDiscriminator(nn.Module):
    def __init__(self, architecture: Architecture, bars: int) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Flatten(), *_dense(architecture.channels * bars, _DENSE))
        self.head = nn.Sequential(*_dense(_DENSE, _DENSE), nn.Linear(_DENSE, 1), nn.Flatten(0))

    def features(self, days: Tensor, part: slice = _WHOLE) -> Tensor:
        """Dense layers can only take the whole day."""
        return self.first(days)


def _size(out: Tensor) -> Tensor:
    """Positive, one at zero, and growing no faster than its argument."""
    return functional.elu(out) + 1


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> list[nn.Module]:
    layer = nn.Conv1d(inputs, outputs, size, stride, size // 2)
    nn.init.kaiming_normal_(layer.weight, _SLOPE)
    return [layer, nn.LeakyReLU(_SLOPE, inplace=True)]


def _dense(inputs: int, outputs: int) -> list[nn.Module]:
    layer = nn.Linear(inputs, outputs)
    nn.init.kaiming_normal_(layer.weight, _SLOPE)
    return [layer, nn.LeakyReLU(_SLOPE), nn.Dropout(_DROPOUT)]


def _attention(architecture: Architecture, width: int) -> nn.Module:
    return SelfAttention(width) if architecture.layers == "attention" else nn.Identity()
