"""The circular block bootstrap (Politis and Romano, 1992), over all channels together.

Blocks hold the cube root of the number of moves, but at most half a path, so that no path is a
copy. The model holds the training moves themselves.
"""

import numpy as np

from marketloom.baselines.baseline import MOST_MOVES, Baseline
from marketloom.scenarios import Block, Examples


class BlockBootstrap(Baseline):
    kind = "baseline.bootstrap"

    @staticmethod
    def estimate(training: Examples) -> dict[str, np.ndarray]:
        moves = training.unit_moves(MOST_MOVES)
        mean = moves.mean(axis=(0, 1))
        size = min(round(moves[..., 0].size ** (1 / 3)), training.frame.length // 2)
        return {"mean": mean, "shocks": moves - mean, "block": np.array(size)}

    def shocks(self, block: Block) -> np.ndarray:
        shocks, size = self.weights["shocks"], int(self.weights["block"])
        paths, steps = shocks.shape[:2]
        number, position = np.divmod(np.arange(len(block.durations)), size)
        firsts = block.random.integers(paths * steps, size=(number[-1] + 1, len(block.starts)))
        path, step = np.divmod(firsts[number], steps)
        return shocks[path, (step + position[:, None]) % steps]
