"""Explicit vectors for Numba. LLVM maps them to AVX-512, AVX2 or Neon.

The workspace is a pointer to floats, and a *slot* is one vector's worth of them.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.extending import models, register_model

type Pointer = Any  # exists only in compiled code

# Numba supplies an intrinsic's first argument, which a type checker cannot know.
intrinsic: Any = numba.extending.intrinsic

_FEATURES = getattr(numba.config, "CPU_FEATURES", None)
if _FEATURES is None:
    _FEATURES = codegen.get_host_cpu_features()
# Two registers to a slot or more: one works while the other waits for its last result. AVX2 has
# too few registers for that.
SLOT_BYTES = 128 if "+avx512f" in _FEATURES else 32 if "+avx2" in _FEATURES else 64
# Rows of the static kernel that share each load. Two sums for each fill half of the registers.
SHARED_ROWS = 2 if SLOT_BYTES == 64 else 4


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


def _emitted(signature: Any, emit: Callable[..., Any]) -> Any:
    """What an intrinsic returns, where `emit` takes a builder and the arguments' values."""
    return signature, lambda context, builder, _, values: emit(builder, *values)


def _place(builder: ir.IRBuilder, work: Any, start: ir.Value, *slots: ir.Value | int) -> ir.Value:
    """The address of the vector that lies the sum of `slots` after the number at `start`."""
    place = builder.bitcast(start, Vector(work.dtype).llvm.as_pointer())
    for slot in slots:
        place = builder.gep(place, [cgutils.intp_t(slot) if isinstance(slot, int) else slot])
    return place


@intrinsic
def pointer(typing: Any, array: Any) -> Any:
    """The start of a contiguous array."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return types.CPointer(array.dtype)(array), write


@intrinsic
def advance(typing: Any, work: Any, numbers: Any) -> Any:
    """A pointer moved by some numbers, which need not make whole slots."""
    return _emitted(work(work, types.intp), lambda builder, start, n: builder.gep(start, [n]))


@intrinsic
def load(typing: Any, work: Any, slot: Any) -> Any:
    def emit(builder: Any, start: Any, slot: Any) -> Any:
        return builder.load(_place(builder, work, start, slot), align=4)

    return _emitted(Vector(work.dtype)(work, types.intp), emit)


@intrinsic(prefer_literal=True)
def load_many(typing: Any, work: Any, slot: Any, count: Any) -> Any:
    """A constant `count` of slots in a row."""

    def emit(builder: Any, start: Any, slot: Any, _: Any) -> Any:
        places = [_place(builder, work, start, slot, n) for n in range(count.literal_value)]
        return cgutils.pack_array(builder, [builder.load(place, align=4) for place in places])

    vectors = types.UniTuple(Vector(work.dtype), count.literal_value)
    return _emitted(vectors(work, types.intp, count), emit)


@intrinsic
def load_each(typing: Any, work: Any, offsets: Any) -> Any:
    """The vectors that start at a tuple of offsets, counted in numbers."""

    def emit(builder: Any, start: Any, offsets: Any) -> Any:
        starts = [builder.gep(start, [n]) for n in cgutils.unpack_tuple(builder, offsets)]
        places = [_place(builder, work, each) for each in starts]
        return cgutils.pack_array(builder, [builder.load(place, align=4) for place in places])

    return _emitted(types.UniTuple(Vector(work.dtype), len(offsets))(work, offsets), emit)


@intrinsic
def store(typing: Any, work: Any, slot: Any, value: Any) -> Any:
    """Write a vector, or a tuple of them to slots in a row."""

    def emit(builder: Any, start: Any, slot: Any, held: Any) -> None:
        vectors = [held] if isinstance(value, Vector) else cgutils.unpack_tuple(builder, held)
        for n, vector in enumerate(vectors):
            builder.store(vector, _place(builder, work, start, slot, n), align=4)

    return _emitted(types.none(work, types.intp, value), emit)


@intrinsic
def store_each(typing: Any, work: Any, offsets: Any, vectors: Any) -> Any:
    """The reverse of `load_each`."""

    def emit(builder: Any, start: Any, *tuples: Any) -> None:
        for n, vector in zip(*(cgutils.unpack_tuple(builder, t) for t in tuples), strict=True):
            builder.store(vector, _place(builder, work, builder.gep(start, [n])), align=4)

    return _emitted(types.none(work, offsets, vectors), emit)


@intrinsic
def splat(typing: Any, work: Any, number: Any) -> Any:
    """`number` in every lane, in the precision of `work`."""
    vector = Vector(work.dtype)

    def emit(builder: Any, _: Any, number: Any) -> Any:
        first = builder.insert_element(vector.llvm(None), number, cgutils.int32_t(0))
        zeros = ir.VectorType(cgutils.int32_t, vector.llvm.count)(None)
        return builder.shuffle_vector(first, first, zeros)

    return _emitted(vector(work, work.dtype), emit)


@intrinsic
def lane_sum(typing: Any, vector: Any) -> Any:
    """The sum over the lanes."""

    def emit(builder: Any, value: Any) -> Any:
        lanes = places = vector.llvm.count
        while places := places // 2:
            order = ir.VectorType(cgutils.int32_t, lanes)([n ^ places for n in range(lanes)])
            value = builder.fadd(value, builder.shuffle_vector(value, value, order))
        return builder.extract_element(value, cgutils.int32_t(0))

    return _emitted(vector.dtype(vector), emit)
