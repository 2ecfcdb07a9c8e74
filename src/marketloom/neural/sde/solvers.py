"""Two solvers, each returning the observed path and its exact reverse pass.

Mean reversion is integrated exactly, with E = exp(-rates dt), so no step is too long for it. With
F(y) = mu(y) dt + sigma(y) dW:

Euler-Maruyama (Ito):  y' = E y + phi F(y), where phi^2 = (1 - E^2) / (2 rates dt) gives an
Ornstein-Uhlenbeck state its exact variance. It keeps every step's activations.

Reversible Heun (Stratonovich; Kidger, Foster, Li and Lyons, 2021):
    z' = E (2 y - z + F(z)),        y' = E (y + F(z) / 2) + F(z') / 2.
The same two lines solved for (y, z) retrace the path, so it keeps no activations and no noise.
Retracing divides by E, which magnifies rounding: it runs in double precision and restarts from a
kept state whenever the magnification would pass exp(12).
"""

from collections.abc import Callable

import numpy as np

from marketloom.neural.sde.drive import Drive
from marketloom.neural.sde.field import Array, Field, library, like

# From the gradient for the (point, channel, path) solution to that for the initial state.
Pull = Callable[[Array], Array]

_MAX_LOG_MAGNIFICATION = 12.0


def euler(field: Field, state: Array, drive: Drive) -> tuple[Array, Pull]:
    """The Ito solution."""
    points, tape, xp = [field.read(state)], [], library(drive.durations)
    decay = (field.rates * drive.durations[:, None]).clip(1e-12, None)
    kept = like(xp.exp(-decay), state)
    added = like(xp.sqrt(-xp.expm1(-2 * decay) / (2 * decay)), state)
    for step in range(drive.steps):
        local = field.at(state, like(drive.inputs(step), state))
        push = _push(drive, step, state)
        state = kept[step] * state + added[step] * field.move(local, *push)
        points.append(field.read(state))
        if drive.taped:
            tape.append((state, local, push))

    def pull(by_points: Array) -> Array:
        by_state = 0
        for step in reversed(range(drive.steps)):
            after, local, push = tape[step]
            by_state = by_state + field.pull_read(after, by_points[step + 1])
            by_move = added[step] * by_state
            by_state = kept[step] * by_state + field.pull_move(local, *push, by_move)
        return by_state + field.pull_read(local.layers[0][: field.states], by_points[0])

    return field.xp.stack(points), pull


def reversible_heun(field: Field, state: Array, drive: Drive) -> tuple[Array, Pull]:
    """The Stratonovich solution."""
    y = z = state
    local = field.at(z, like(drive.inputs(0), y))
    points, restarts, magnification = [field.read(y)], {}, 0.0
    for step in range(drive.steps):
        decay = field.rates * drive.durations[step]
        magnification += decay.max()
        if drive.taped and magnification > _MAX_LOG_MAGNIFICATION:
            restarts[step], magnification = (y, z), 0.0
        kept, push = like(np.exp(-decay), y), _push(drive, step, y)
        move = field.move(local, *push)
        z = kept * (2 * y - z + move)
        local = field.at(z, like(drive.inputs(step + 1), y))
        y = kept * (y + move / 2) + field.move(local, *push) / 2
        points.append(field.read(y))
    end = y, z, local

    def pull(by_points: Array) -> Array:
        y, z, local = end
        by_y = by_z = 0
        for step in reversed(range(drive.steps)):
            kept = like(np.exp(-field.rates * drive.durations[step]), y)
            push = _push(drive, step, y)
            by_y = by_y + field.pull_read(y, by_points[step + 1])
            by_z = kept * (by_z + field.pull_move(local, *push, by_y / 2))
            by_y = kept * by_y
            if step in restarts:
                y, z = restarts[step]
                local = field.at(z, like(drive.inputs(step), y))
            else:
                halfway = (y - field.move(local, *push) / 2) / kept
                z = 2 * halfway - z / kept
                local = field.at(z, like(drive.inputs(step), y))
                y = halfway - field.move(local, *push) / 2
            by_y, by_z = by_y + 2 * by_z, field.pull_move(local, *push, by_y / 2 + by_z) - by_z
        return by_y + by_z + field.pull_read(y, by_points[0])

    return field.xp.stack(points), pull


def _push(drive: Drive, step: int, state: Array) -> tuple[Array, Array]:
    return like(drive.durations[step], state), like(drive.noise(step), state)


SOLVERS = {"euler": euler, "reversible-heun": reversible_heun}
