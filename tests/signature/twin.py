"""Slow and obvious versions of the solver, pySigLib as an oracle, and paths to try them on."""

import numpy as np
import pysiglib
import pysiglib.torch_api
import torch


def brownian(*shape, volatility=1.0, seed=0):
    """Time, then Brownian channels with `volatility` in all."""
    *_, points, channels = shape
    steps = np.random.default_rng(seed).standard_normal(shape)
    paths = volatility * steps.cumsum(-2) / np.sqrt(points * max(channels - 1, 1))
    paths[..., 0] = np.linspace(0, 1, points)
    return paths


def leaf(values, dtype=torch.float64):
    return torch.tensor(values, dtype=dtype, requires_grad=True)


def subdivided(paths, parts):
    """The same polygons with more points, which leaves the linear kernel as it was."""
    size = (paths.shape[1] - 1) * parts + 1
    lines = torch.nn.functional.interpolate(paths.mT, size, mode="linear", align_corners=True)
    return lines.mT.contiguous()


def value_error(values, truth):
    values, truth = (torch.as_tensor(item).detach().double() for item in (values, truth))
    return float(((values - truth).abs() / truth.abs().clamp(min=1)).max())


def gradient_error(result, inputs, truth, true_inputs):
    """The worst relative error among the gradients of one random weighting of the results."""
    weights = torch.randn(truth.shape, generator=torch.Generator().manual_seed(0)).double()
    ours = torch.autograd.grad((result * weights).sum(), inputs)
    exact = torch.autograd.grad((truth * weights).sum(), true_inputs, retain_graph=True)
    return max(float((a - b).norm() / b.norm()) for a, b in zip(ours, exact, strict=True))


def oracle(x, y, lengthscale=None):
    """The Gram matrix from pySigLib's power series of degree 16."""
    static = lengthscale and pysiglib.RBFKernel(2 * lengthscale**2)
    x, y = torch.as_tensor(x).clone(), torch.as_tensor(y).clone()
    return pysiglib.torch_api.sig_kernel_gram(
        x, y, method="polynomial", order=16, static_kernel=static
    )


def finite_differences(static, dyadic_order):
    """The paper's scheme, cell by cell, from one pair's static kernel."""
    parts = 2**dyadic_order
    cells = np.diff(np.diff(static, axis=0), axis=1).repeat(parts, 0).repeat(parts, 1) / parts**2
    u = np.ones(np.add(cells.shape, 1))
    for (i, j), z in np.ndenumerate(cells):
        u[i + 1, j + 1] = (u[i + 1, j] + u[i, j + 1]) * (1 + z / 2 + z * z / 12)
        u[i + 1, j + 1] -= u[i, j] * (1 - z * z / 12)
    return u[-1, -1]


def run_scheme(scheme, cells):
    """(k, dk/dz) from a scheme's cell and adjoint, on plain numbers."""

    def sweep(cells, step, extra):
        tops, outputs = [[0.0] * scheme.modes] * cells.shape[1], np.empty(cells.shape, object)
        for i, row in enumerate(cells):
            corner, side = 1.0, [0.0] * scheme.modes
            for j, z in enumerate(row):
                top = tops[j]
                tops[j], side, outputs[i, j] = step(z, corner, top, side, *extra(i, j))
                corner += top[0]
        return 1 + sum(top[0] for top in tops), outputs

    value, kept = sweep(cells, scheme.forward, lambda i, j: ())
    _, slopes = sweep(cells[::-1, ::-1], scheme.backward, lambda i, j: (kept[~i, ~j],))
    return value, slopes[::-1, ::-1].astype(float)
