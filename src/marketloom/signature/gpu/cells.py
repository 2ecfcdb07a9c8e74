"""The schemes and the error estimates that the CPU uses, traced into Triton functions."""

from functools import cache
from typing import Any

from marketloom.signature import accuracy
from marketloom.signature.accuracy import MODES, SCHEMES, SUMS, USUAL_AMPLIFICATION
from marketloom.signature.gpu.symbols import on_symbols, traced
from marketloom.signature.pairs import HIGHEST

track_sums = traced("track_sums", SUMS.forward, 0, 0, SUMS.modes, SUMS.modes)
add_reach = traced("add_reach", accuracy.add_reach, 0, 0, 1 + len(MODES))

_truncation_error = on_symbols(accuracy.truncation_error)


@cache
def compiled_in(choice: int, adaptive: bool, gradient: bool) -> dict[str, Any]:
    """The arguments that make `blocks.solve_pairs` the solver for SCHEMES[choice]."""
    scheme, name = SCHEMES[choice], f"{choice}_{gradient}"
    cell, moments = (0, 0, scheme.modes, scheme.modes), 1 + len(MODES)

    def choose(reaches: Any, allowed: Any) -> Any:
        """The first scheme from `choice` that errs by at most `allowed`."""
        needed = HIGHEST
        for lower in reversed(range(choice, HIGHEST)):
            error = _truncation_error(lower, reaches[1 + lower], reaches[0], gradient)
            needed = (error <= allowed).where(lower, needed)
        return needed

    def foresee(tolerance: Any, reaches: Any) -> Any:
        return choose(reaches, tolerance / USUAL_AMPLIFICATION)

    def judge(tolerance: Any, rounding: Any, reaches: Any, outcome: Any) -> Any:
        factors = growth, rounding_growth, worst = on_symbols(accuracy.amplification)(*outcome)
        error = _truncation_error(choice, reaches[1 + choice], reaches[0], gradient)
        needed = choose(reaches, on_symbols(accuracy.allowance)(tolerance, growth, worst))
        met = on_symbols(accuracy.meets)(tolerance, reaches[0], error, rounding, *factors)
        return needed, error * growth, rounding * rounding_growth, met

    return {
        "CHOICE": choice,
        "MODES": scheme.modes,
        "KEPT": scheme.kept,
        "FORWARD": traced(f"forward_{name}", scheme.forward, *cell),
        "BACKWARD": traced(f"backward_{name}", scheme.backward, *cell, scheme.kept)
        if gradient
        else None,
        "FORESEE": traced(f"foresee_{name}", foresee, 0, moments) if adaptive else None,
        "JUDGE": traced(f"judge_{name}", judge, 0, 0, moments, 4) if adaptive else None,
    }
