"""Stages: routines that the compiled loop calls by address.

Each is compiled and cached on its own when it is first needed, so nobody waits for the orders,
static kernels and gradients that they do not use. A stage takes the workspace and the layout, then
arguments whose annotations give their types. It may close over constants only, or Numba cannot find
it again in its cache.
"""

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Annotated, Any

import numba
import numpy as np
from llvmlite import ir
from numba import types

from marketloom.compiled import entry
from marketloom.signature.solver.cpu.lanes import intrinsic
from marketloom.signature.solver.cpu.layout import Layout

type Stage = Callable[..., int | None]
type Arrays = Annotated[np.ndarray, "paths, grids or their gradients"]
type Table = Annotated[np.ndarray, "a row of numbers for each field, a column for each pair"]
type Weights = Annotated[np.ndarray, "one for each pair"]
type Picks = Annotated[np.ndarray, "an index for each pair"]

_TYPES = {
    int: types.intp,
    float: types.float64,
    Arrays: types.float64[:, :, ::1],
    Table: types.float64[:, ::1],
    Weights: types.float64[::1],
    Picks: types.intp[::1],
    Layout: numba.typeof(Layout(*[0] * len(Layout._fields))),
}
_ROUTINES: dict[str, Any] = {}


def address(stage: Any, dtype: str) -> int:
    """Where a stage's code starts, once it is compiled for a workspace of `dtype`."""
    # Code is cached and linked by name, so each variant needs its own.
    variant = [cell.cell_contents for cell in stage.__closure__ or ()]
    name = "_".join(map(str, (stage.__name__, dtype, *variant)))
    named = FunctionType(stage.__code__, stage.__globals__, closure=stage.__closure__)
    named.__qualname__ = name
    routine = _ROUTINES.setdefault(name, entry(no_cpython_wrapper=True)(named))
    _, *rest = inspect.signature(stage).parameters.values()
    signature = types.CPointer(getattr(types, dtype)), *(_TYPES[each.annotation] for each in rest)
    routine.compile(signature)
    return types.CompileResultWAP(routine.overloads[signature]).__wrapper_address__()


@intrinsic
def run(typing: Any, address: Any, work: Any, *arguments: Any) -> Any:
    """Call the stage at `address`, with arguments in its own order. Returns what it returns."""
    whole = types.Integer | types.Boolean
    kinds = [types.intp if isinstance(kind, whole) else kind for kind in arguments]
    if not set(kinds) <= set(_TYPES.values()):
        raise TypeError(f"no stage takes {kinds}")

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = [builder.extract_value(values[2], n) for n in range(len(kinds))]
        given = [context.cast(builder, *each) for each in zip(given, arguments, kinds, strict=True)]
        routine = ir.FunctionType(values[0].type, [each.type for each in (values[1], *given)])
        return builder.call(builder.inttoptr(values[0], routine.as_pointer()), [values[1], *given])

    return types.intp(types.intp, work, types.StarArgTuple.from_types(arguments)), write
