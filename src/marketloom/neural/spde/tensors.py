"""The solver's loop on Torch tensors: one CUDA graph on a GPU."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from marketloom.neural.device import MOST_GRAPHED_STEPS, replayed
from marketloom.neural.spde.network import normals, solve


def solve_tensors(
    weights: Mapping[str, Tensor], first: Tensor, events: Tensor, random: np.random.Generator
) -> Tensor:
    """The (time, position, path) fields from `first` on. The noise is the same on any device."""
    names = tuple(weights)

    def loop(first: Tensor, noise: Tensor, events: Tensor, *values: Tensor) -> Tensor:
        named = dict(zip(names, values, strict=True))
        return torch.stack([first, *solve(torch, named, first, iter(noise), events)])

    noise = np.stack(list(islice(normals(random, *first.shape), len(events) + 1)))
    tensors = first, torch.from_numpy(noise).to(first), events, *weights.values()
    return replayed(names, loop, *tensors) if len(events) <= MOST_GRAPHED_STEPS else loop(*tensors)
