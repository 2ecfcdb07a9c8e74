"""Counter-based random draws.

A draw is a hash of where it is used: (seed, symbol, day, agent type, agent, wake number, slot).
Nothing is consumed, so a run that gains a trader keeps every other draw, and the two stay paired.
"""

import math

import numpy as np

from marketloom.compiled import inner

Key = np.uint64


@inner(forceinline=True)
def subkey(key: Key, counter: int) -> Key:
    """Output number `counter` of the SplitMix64 generator that starts at `key`."""
    z = key + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inner(forceinline=True)
def uniform(key: Key, slot: int) -> float:
    """Strictly between 0 and 1."""
    return (np.int64(subkey(key, slot) >> np.uint64(12)) + 0.5) * 2.0**-52


@inner(forceinline=True)
def sign(key: Key, slot: int) -> int:
    return 1 if subkey(key, slot) >> np.uint64(63) else -1


@inner(forceinline=True)
def exponential(key: Key, slot: int) -> float:
    return -math.log(uniform(key, slot))


@inner(forceinline=True, fastmath={"contract"})
def normal(key: Key, slot: int) -> float:
    """Acklam's rational approximation of the inverse distribution function, good to 1e-9."""
    q = uniform(key, slot) - 0.5
    if abs(q) < 0.47575:
        return q * _polynomial(_CENTRE_ABOVE, q * q) / _polynomial(_CENTRE_BELOW, q * q)
    r = math.sqrt(-2 * math.log(0.5 - abs(q)))
    return math.copysign(_polynomial(_TAIL_ABOVE, r) / _polynomial(_TAIL_BELOW, r), q)


@inner(forceinline=True)
def correlated(draw: float, correlation: float, fresh: float) -> float:
    """A standard normal with this correlation to `draw`, made with an independent one."""
    return correlation * draw + math.sqrt(1 - correlation**2) * fresh


@inner(forceinline=True, fastmath={"contract"})
def _polynomial(c: tuple[float, ...], x: float) -> float:
    return ((((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]) * x + c[5]


# fmt: off
_CENTRE_ABOVE = (-39.69683028665376, 220.9460984245205, -275.9285104469687,
                 138.3577518672690, -30.66479806614716, 2.506628277459239)
_CENTRE_BELOW = (-54.47609879822406, 161.5858368580409, -155.6989798598866,
                 66.80131188771972, -13.28068155288572, 1.0)
_TAIL_ABOVE = (-0.007784894002430293, -0.3223964580411365, -2.400758277161838,
               -2.549732539343734, 4.374664141464968, 2.938163982698783)
_TAIL_BELOW = (0.0, 0.007784695709041462, 0.3224671290700398,
               2.445134137142996, 3.754408661907416, 1.0)
# fmt: on
