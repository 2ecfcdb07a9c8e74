"""The forms, schemes and error estimates, traced into Triton functions."""

from functools import cache

from marketloom.signature.solver import accuracy
from marketloom.signature.solver.accuracy import REACHES, SCHEMES, SUMS
from marketloom.signature.solver.forms import FORMS, GIVEN
from marketloom.signature.solver.gpu.symbols import traced

track_sums = traced("track_sums", SUMS.forward, 0, 0, SUMS.modes, SUMS.modes)
add_reach = traced("add_reach", accuracy.add_reach, 0, 0, REACHES)
foresee = traced("foresee", accuracy.foresee, 0, 0, REACHES)
judge = traced("judge", accuracy.judge, 0, 0, 0, 0, REACHES, 4)
unjudged = traced("unjudged", accuracy.unjudged, 0)


@cache
def of_form(name: str) -> dict[str, object]:
    """The arguments that give `blocks.solve_pairs` its static kernel. They are None for GIVEN."""
    operands = {"term": (0, 0), "finish": (0,), "slope": (0, 0), "gain": (0,)}
    if name == GIVEN:
        return dict.fromkeys(map(str.upper, operands))
    return {
        part.upper(): traced(f"{part}_{name}", getattr(FORMS[name], part), *sizes)
        for part, sizes in operands.items()
    }


@cache
def of_scheme(choice: int, gradient: bool) -> dict[str, object]:
    """The arguments that make `blocks.solve_pairs` the solver for SCHEMES[choice]."""
    scheme = SCHEMES[choice]
    cell = 0, 0, scheme.modes, scheme.modes
    backward = traced(f"backward_{choice}", scheme.backward, *cell, scheme.kept)
    return {
        "CHOICE": choice,
        "MODES": scheme.modes,
        "KEPT": scheme.kept,
        "FORWARD": traced(f"forward_{choice}", scheme.forward, *cell),
        "BACKWARD": backward if gradient else None,
    }
