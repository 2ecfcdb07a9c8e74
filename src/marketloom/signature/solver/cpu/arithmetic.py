"""Arithmetic on vectors: a Python function of symbols becomes inline instructions for Numba."""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import default_manager

from marketloom.signature.solver.cpu.lanes import Vector, intrinsic
from marketloom.signature.solver.cpu.symbols import VectorSymbol


def vectorised(function: Callable[..., Any]) -> Any:
    """Make a function of symbols callable from Numba, on vectors, tuples of them and constants.

    The first argument must not be a constant.
    """

    def define(typing: Any, *kinds: Any) -> Any:
        vector = kinds[0] if isinstance(kinds[0], Vector) else kinds[0][0]

        def trace(builder: Any, values: Any) -> Any:
            def symbol(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.BaseTuple):
                    return [symbol(vector, part) for part in cgutils.unpack_tuple(builder, value)]
                if isinstance(kind, types.Literal):
                    return kind.literal_value
                return VectorSymbol(builder, vector.llvm, value)

            return function(*map(symbol, kinds, values))

        def kind_of(item: Any) -> Any:
            nested = isinstance(item, list | tuple)
            return types.Tuple([kind_of(part) for part in item]) if nested else vector

        def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def pack(item: Any) -> Any:
                if isinstance(item, list | tuple):
                    return context.make_tuple(builder, kind_of(item), [pack(part) for part in item])
                return VectorSymbol(builder, vector.llvm, values[0]).value_of(item)

            return pack(trace(builder, values))

        # A trial run into a function that is thrown away shows the shape of the result.
        trial = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "trial")
        blanks = [default_manager[kind].get_value_type()(ir.Undefined) for kind in kinds]
        return kind_of(trace(ir.IRBuilder(trial.append_basic_block()), blanks))(*kinds), write

    # Numba reads the arguments' names from the signature, after that of its typing context.
    context = inspect.Parameter("typing", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = [context, *inspect.signature(function).parameters.values()]
    define.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return intrinsic(prefer_literal=True)(define)


add = vectorised(lambda a, b: a + b)
subtract = vectorised(lambda a, b: a - b)
multiply = vectorised(lambda a, b: a * b)
masked = vectorised(lambda mask, value: (mask > 0).where(value, 0))
