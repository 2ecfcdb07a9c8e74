"""Values and gradients on a device, beside the CPU solver's at a far finer tolerance."""

import numpy as np
import torch

from tests.signature.twin import value_error


def outcome(function, inputs, dtype, device, **settings):
    """The values, then each input's gradient under one random weighting of them."""
    leaves = [torch.tensor(item, dtype=dtype, device=device).requires_grad_() for item in inputs]
    values = function(*leaves, **settings)
    assert (values.dtype, values.device.type) == (dtype, device)
    weights = torch.rand(values.shape, generator=torch.Generator().manual_seed(0)) + 0.5
    gradients = torch.autograd.grad((values * weights.to(values)).sum(), leaves)
    return [item.detach().cpu().double() for item in (values, *gradients)]


def assert_agrees(gpu, function, *inputs, dtype=torch.float64, tolerance=1e-4, **settings):
    inputs = [np.float32(item) for item in inputs]
    exact = outcome(function, inputs, torch.float64, "cpu", tolerance=1e-11, **settings)
    with gpu() as device:
        ours = outcome(function, inputs, dtype, device, tolerance=tolerance, **settings)
    assert value_error(ours[0], exact[0]) <= tolerance
    for gradient, truth in zip(ours[1:], exact[1:], strict=True):
        assert (gradient - truth).norm() <= tolerance * truth.norm()
    return ours
