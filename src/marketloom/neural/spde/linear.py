"""The linear SPDE that training starts from: u' = A u + b + R xi, wherever there is an event.

Each row of A is a ridge regression on the steps with an event at its position. It is shrunk toward
keeping the position's own value at the field's usual persistence, with a prior variance of
1 / positions for each coefficient. R is the symmetric root of the residuals' covariance.

Values that come and go quickly have more than their share of events. So where events are sparse,
b and R are instead set to keep the field's mean and covariance over time.
"""

import numpy as np

from marketloom.scenarios.correlation import square_root

_MOST_STEPS, _PRIOR_STEPS = 50_000, 50
_LARGEST_RADIUS = 0.9999


def linear_model(
    scores: np.ndarray, events: np.ndarray, steps: np.ndarray
) -> dict[str, np.ndarray]:
    """A, b and R from (row, position) scores and events, and the rows that have a successor."""
    steps = steps[:: -(-len(steps) // _MOST_STEPS)]
    before, after, moved = scores[steps], scores[steps + 1], events[steps + 1]
    positions = scores.shape[1]
    persistence = (before * after)[moved].sum() / (before**2)[moved].sum()
    surprise = after - persistence * before
    ridge = positions * (np.mean(surprise[moved] ** 2) + 1e-9) * np.eye(positions + 1)
    inputs = np.column_stack([before, np.ones(len(before))])
    if moved.all():
        fitted = np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ surprise).T
    else:
        cases = ((inputs[rows], surprise[rows, x]) for x, rows in enumerate(moved.T))
        fitted = np.array([np.linalg.solve(a.T @ a + ridge, a.T @ y) for a, y in cases])
    step = fitted[:, :-1] + persistence * np.eye(positions)
    step *= _LARGEST_RADIUS / max(np.abs(np.linalg.eigvals(step)).max(), _LARGEST_RADIUS)
    if moved.all():
        offset = fitted[:, -1]
        root = square_root(np.cov((after - before @ step.T).T))
    else:
        offset = before.mean(axis=0) - step @ before.mean(axis=0)
        root = _steady_root(step, np.cov(before.T), moved)
    return {"fixed_step": step, "fixed_offset": offset[:, None], "fixed_root": root}


def _steady_root(step: np.ndarray, steady: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """The R that keeps the covariance S at `steady`, as nearly as a real root can.

    If x and y move together in a share p of steps, x alone in q and y alone in r, it needs
    (p + q + r) S = p (A S A' + R R') + q A S + r S A' at (x, y).
    """
    moves = moved.astype(float)
    both = moves.T @ moves
    alone = (moves.T @ (1 - moves)) * (steady - step @ steady)
    noise = steady - step @ steady @ step.T + (alone + alone.T) / (both + _PRIOR_STEPS)
    root = square_root(noise)
    shrink = noise.diagonal().clip(min=1e-6) / (root**2).sum(axis=1).clip(min=1e-12)
    return root * shrink[:, None] ** 0.5
