"""Stages: routines that the compiled loop calls by address.

Each is compiled and cached on its own when it is first needed, so nobody waits for the orders,
static kernels and gradients that they do not use. A stage takes the workspace and the layout, then
arguments whose annotations give their types. It may close over constants only, or Numba cannot find
it again in its cache.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba import types

from marketloom.compiled import entry
from marketloom.signature.solver.cpu.lanes import intrinsic
from marketloom.signature.solver.cpu.layout import Layout

Stage: TypeAlias = Any  # a Numba dispatcher
Arrays: TypeAlias = Annotated[np.ndarray, "contiguous paths or grids"]
Picks: TypeAlias = Annotated[np.ndarray, "contiguous indices"]

_TYPES = {
    int: types.intp,
    float: types.float64,
    Arrays: types.float64[:, :, ::1],
    Picks: types.intp[::1],
    Layout: numba.typeof(Layout(*[0] * len(Layout._fields))),
}


def stage(function: Callable[..., None], *variant: object) -> Stage:
    """Cached code is linked by name, so closures that differ must differ in `variant`."""
    function.__qualname__ = "_".join(map(str, (function.__name__, *variant)))
    return entry(no_cpython_wrapper=True)(function)


def address(routine: Stage, dtype: str) -> int:
    """Where a stage's code starts, once it is compiled for a workspace of `dtype`."""
    _, *rest = inspect.signature(routine.py_func).parameters.values()
    signature = types.CPointer(getattr(types, dtype)), *(_TYPES[each.annotation] for each in rest)
    routine.compile(signature)
    return types.CompileResultWAP(routine.overloads[signature]).__wrapper_address__()


@intrinsic
def run(typing: Any, address: Any, *arguments: Any) -> Any:
    """Call the stage at `address`. Nothing checks the arguments against its own."""
    whole = types.Integer | types.Boolean
    kinds = [types.intp if isinstance(kind, whole) else kind for kind in arguments]

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        given = [builder.extract_value(values[1], n) for n in range(len(kinds))]
        given = [context.cast(builder, *each) for each in zip(given, arguments, kinds, strict=True)]
        routine = ir.FunctionType(context.get_value_type(types.none), [v.type for v in given])
        builder.call(builder.inttoptr(values[0], routine.as_pointer()), given)

    return types.none(types.intp, types.StarArgTuple.from_types(arguments)), write
