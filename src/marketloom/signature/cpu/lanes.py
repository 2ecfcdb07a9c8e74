"""Explicit vectors for Numba. LLVM maps them to AVX-512, AVX2 or Neon.

The workspace is a float array of (slots, lanes). `load` and `store` move whole slots, and
`vectorised` turns a Python function of symbols into inline instructions.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.extending import models, register_model

from marketloom.signature.cpu.symbols import Symbol

# Numba supplies an intrinsic's first argument, which a type checker cannot know.
intrinsic: Any = numba.extending.intrinsic

_FEATURES = getattr(numba.config, "CPU_FEATURES", None)
if _FEATURES is None:
    _FEATURES = codegen.get_host_cpu_features()
# At least two registers to a vector: one works while the other waits for its last result.
SLOT_BYTES = 128 if "+avx512f" in _FEATURES else 64


# Numba compiles a function afresh for a literal argument. This one is an ordinary integer to it.
ZERO: Any = np.int64(0)


class Vector(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        element = ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType()
        self.llvm = ir.VectorType(element, 8 * SLOT_BYTES // dtype.bitwidth)
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, offset: int = 0) -> Any:
    work = signature.args[0]
    data = context.make_array(work)(context, builder, arguments[0]).data
    slots = builder.bitcast(data, Vector(work.dtype).llvm.as_pointer())
    slot = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(slots, [builder.add(slot, slot.type(offset))])


@intrinsic
def load(typing: Any, work: Any, slot: Any) -> Any:
    """One slot."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return Vector(work.dtype)(work, slot), write


@intrinsic
def load_like(typing: Any, work: Any, slot: Any, model: Any) -> Any:
    """As many slots in a row as the tuple `model` has items."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = [_address(context, builder, signature, arguments, n) for n in range(len(model))]
        return cgutils.pack_array(builder, [builder.load(place, align=4) for place in places])

    return types.UniTuple(Vector(work.dtype), len(model))(work, slot, model), write


@intrinsic
def store(typing: Any, work: Any, slot: Any, value: Any) -> Any:
    """Write a vector, or a tuple of them to slots in a row."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        single = isinstance(value, Vector)
        vectors = [arguments[2]] if single else cgutils.unpack_tuple(builder, arguments[2])
        for offset, vector in enumerate(vectors):
            builder.store(vector, _address(context, builder, signature, arguments, offset), align=4)

    return types.none(work, slot, value), write


@intrinsic
def splat(typing: Any, work: Any, number: Any) -> Any:
    """`number` in every lane, in the precision of `work`."""
    vector = Vector(work.dtype)

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.cast(builder, arguments[1], number, work.dtype)
        first = builder.insert_element(vector.llvm(None), element, ir.IntType(32)(0))
        zeros = ir.VectorType(ir.IntType(32), vector.llvm.count)(None)
        return builder.shuffle_vector(first, first, zeros)

    return vector(work, number), write


def vectorised(function: Callable[..., Any]) -> Any:
    """Make a function of symbols callable from Numba, on vectors and tuples of them.

    The first argument must be a vector.
    """

    def define(typing: Any, *kinds: Any) -> Any:
        vector = kinds[0]
        # A trial run into a function that is thrown away shows the shape of the result.
        trial = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), [vector.llvm]), "trial")
        blank = Symbol(ir.IRBuilder(trial.append_basic_block()), trial.args[0])
        outline = function(*(blank if kind == vector else [blank] * len(kind) for kind in kinds))

        def kind_of(item: Any) -> Any:
            nested = isinstance(item, list | tuple)
            return types.Tuple([kind_of(part) for part in item]) if nested else vector

        def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def unpack(kind: Any, value: Any) -> Any:
                if kind == vector:
                    return Symbol(builder, value)
                return [Symbol(builder, part) for part in cgutils.unpack_tuple(builder, value)]

            def pack(item: Any) -> Any:
                if isinstance(item, list | tuple):
                    return context.make_tuple(builder, kind_of(item), [pack(part) for part in item])
                return symbols[0].vector(item).value

            symbols = list(map(unpack, kinds, arguments))
            return pack(function(*symbols))

        return kind_of(outline)(*kinds), write

    # Numba reads the arguments' names from the signature, after that of its typing context.
    context = inspect.Parameter("typing", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = [context, *inspect.signature(function).parameters.values()]
    define.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return intrinsic(define)


add = vectorised(lambda a, b: a + b)
subtract = vectorised(lambda a, b: a - b)
multiply = vectorised(lambda a, b: a * b)
