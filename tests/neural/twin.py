"""The solvers written plainly, for autograd to differentiate."""

import numpy as np
import torch


def coefficients(field, state, inputs):
    arrays, assets, states = field.arrays, field.assets, field.states
    first = arrays["first"] @ torch.cat([state, torch.tensor(inputs)]) + arrays["context"]
    out = first[:-assets]
    for layer in range(1, field.depth + 1):
        out = arrays[f"weight{layer}"] @ out.tanh() + arrays[f"bias{layer}"]
    own = torch.minimum((out[states : states + assets] + first[-assets:]).exp(), field.ceiling)
    drift = torch.cat([out[:assets] - field.convexity * own**2, out[assets:states]])
    return drift, torch.cat([own, out[states + assets :].exp()])


def move(field, drive, state, point, step):
    drift, volatility = coefficients(field, state, drive.inputs(point))
    duration = torch.tensor(drive.durations[step])
    shock = field.arrays["noise"] @ torch.tensor(drive.noise(step)).double()
    tilt = field.arrays["tilt"] @ (-torch.tensor(field.rates) * duration).exp()
    return (drift - tilt * volatility) * duration + volatility * shock


def euler(field, state, drive):
    states = [state]
    for step in range(drive.steps):
        decay = torch.tensor(field.rates * drive.durations[step])
        share = torch.where(decay > 0, (1 - (-2 * decay).exp()) / (2 * decay), 1).sqrt()
        state = (-decay).exp() * state + share * move(field, drive, state, step, step)
        states.append(state)
    return field.arrays["readout"] @ torch.stack(states)


def reversible_heun(field, state, drive):
    states, y, z = [state], state, state
    for step in range(drive.steps):
        kept = torch.tensor(np.exp(-field.rates * drive.durations[step]))
        before = move(field, drive, z, step, step)
        z = kept * (2 * y - z + before)
        y = kept * (y + before / 2) + move(field, drive, z, step + 1, step) / 2
        states.append(y)
    return field.arrays["readout"] @ torch.stack(states)


TWINS = {"euler": euler, "reversible-heun": reversible_heun}
