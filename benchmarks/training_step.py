"""One training step against torchsde with pySigLib: `python -m benchmarks.training_step`.

Both sides take the paper's size: 128 against 128 rough Bergomi paths of 64 points, 16 states, three
hidden layers of 32, Euler steps, the RBF kernel on (time, price) and an Adam update, in single
precision with the same threads. The peer has the paper's two networks and 8 Brownian motions, and
the faster of two pySigLib solvers. Ours has its one network and 16.
"""

import time

import numpy as np
import torch
import torchsde
from pysiglib import RBFKernel
from pysiglib.torch_api import sig_score

from benchmarks.scenarios import POINTS, reference
from benchmarks.signature import seconds
from marketloom.core.threads import thread_count
from marketloom.neural.sde import Architecture
from marketloom.neural.sde.fitting import SdeLearner
from marketloom.neural.sde.objective import as_moves
from marketloom.neural.sde.rivals import as_paths
from marketloom.scenarios import split
from marketloom.signature import RBF, score

BATCH, STATES, NOISES, WIDTH = 128, 16, 8, 32
PEER_SOLVERS = ({"dyadic_order": 1}, {"method": "polynomial", "order": 3})


class PaperSDE(torch.nn.Module):
    noise_type, sde_type = "general", "ito"

    def __init__(self):
        super().__init__()
        self.drift, self.diffusion = self.network(STATES), self.network(STATES * NOISES)
        self.readout = torch.nn.Linear(STATES, 1)

    @staticmethod
    def network(outputs):
        layers = []
        for inputs in (1 + STATES, WIDTH, WIDTH):
            layers += [torch.nn.Linear(inputs, WIDTH), torch.nn.SiLU()]
        return torch.nn.Sequential(*layers, torch.nn.Linear(WIDTH, outputs), torch.nn.Tanh())

    def f(self, t, y):
        return self.drift(torch.cat([t.expand(len(y), 1) / POINTS, y], 1))

    def g(self, t, y):
        return self.diffusion(torch.cat([t.expand(len(y), 1) / POINTS, y], 1)).view(
            -1, STATES, NOISES
        )

    def moves(self):
        times = torch.arange(float(POINTS))
        states = torchsde.sdeint(self, torch.ones(BATCH, STATES), times, method="euler", dt=1.0)
        return self.readout(states).diff(dim=0).transpose(1, 2)


def main():
    parts = split(reference("rbergomi", 2048, 0), POINTS)
    learner = SdeLearner(*parts, Architecture(hidden=STATES - 3, width=WIDTH, depth=3))
    default, random = SdeLearner(*parts, Architecture()), np.random.default_rng(0)
    batch, spread = parts[0].batch(np.arange(BATCH)), learner.objective.views.levels.spread[-1]
    real = as_paths(as_moves(batch), spread)

    def ours():
        generated = as_paths(learner.model(batch, 1, random), spread)
        learner.optimiser.descend(score(generated, real, RBF(0.5**0.5), tolerance=1e-4))

    def theirs(solver):
        peer = PaperSDE()
        optimiser = torch.optim.Adam(peer.parameters())
        start = time.perf_counter()
        generated = as_paths(peer.moves(), spread)
        settings = {"static_kernel": RBFKernel(1.0), "n_jobs": thread_count(), "max_batch": 16}
        sig_score(generated, real, **settings, **solver).sum().backward()
        optimiser.step()
        return time.perf_counter() - start

    torch.set_num_threads(1)
    ours()
    own, usual = seconds(ours, budget=1), seconds(lambda: default.step(random), budget=0.5)
    torch.set_num_threads(thread_count())
    peer = min(map(theirs, PEER_SOLVERS))
    print(f"paper's size: {own * 1e3:.0f} ms; the peer {peer:.2f} s: {peer / own:.0f} times")
    print(f"a step of the default fit, {default.objective.windows} paths: {usual * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
