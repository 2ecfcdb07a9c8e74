"""The static kernels that the back ends compile: finish(the sum over channels of term(a, b))."""

from collections.abc import Callable
from typing import NamedTuple

from marketloom.signature.solver.symbols import Number


class Form(NamedTuple):
    """Its derivative by one channel of a is gain(the form's value) * slope(a, b)."""

    term: Callable[[Number, Number], Number]
    finish: Callable[[Number], Number]
    slope: Callable[[Number, Number], Number]
    gain: Callable[[Number], Number]


INNER_PRODUCT, GAUSSIAN = "inner_product", "gaussian"
GIVEN = "given"  # the caller computed the static kernel, so there is no form

FORMS = {
    INNER_PRODUCT: Form(
        term=lambda a, b: a * b,
        finish=lambda total: total,
        slope=lambda a, b: b,
        gain=lambda value: 1,
    ),
    GAUSSIAN: Form(
        term=lambda a, b: (a - b) * (a - b),
        finish=lambda total: total.decay(),
        slope=lambda a, b: b - a,
        gain=lambda value: value + value,
    ),
}
