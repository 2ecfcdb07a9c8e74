"""A symbol for a vector of floats: arithmetic on it writes LLVM instructions."""

from __future__ import annotations

import math
from typing import Any

from llvmlite import ir
from numpy.polynomial import Chebyshev, Polynomial

_FUSED = ("contract",)


class Symbol:
    """Adding 0 and multiplying by 0 write nothing, so sparse algebra costs what it should."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value, self.lanes = builder, value, value.type.count

    def __add__(self, other: Any) -> Symbol:
        return self if other == 0 else self._apply("fadd", other)

    def __sub__(self, other: Any) -> Symbol:
        return self if other == 0 else self._apply("fsub", other)

    def __rsub__(self, other: float) -> Symbol:
        return self.vector(other or -0.0) - self

    def __mul__(self, other: Any) -> Any:
        return 0 if other == 0 else self._apply("fmul", other)

    def __rtruediv__(self, other: float) -> Symbol:
        return self.vector(other)._apply("fdiv", self)

    __radd__, __rmul__ = __add__, __mul__

    def vector(self, other: Any) -> Symbol:
        """`other` as a symbol of this width and precision."""
        if isinstance(other, Symbol):
            return other
        return self._new(ir.Constant(self.value.type, float(other)))

    def above(self, bound: Any, then: Any, otherwise: Any) -> Symbol:
        """`then` in the lanes that exceed `bound`, and `otherwise` in the rest."""
        bound, then, otherwise = (self.vector(item).value for item in (bound, then, otherwise))
        exceeds = self.builder.fcmp_ordered(">", self.value, bound)
        return self._new(self.builder.select(exceeds, then, otherwise))

    def max(self, other: Symbol) -> Symbol:
        return self.above(other, self, other)

    def min(self, other: Symbol) -> Symbol:
        return other.above(self, self, other)

    def roll(self, places: int) -> Symbol:
        """Lane i moves to lane i + places."""
        sources = [(lane - places) % self.lanes for lane in range(self.lanes)]
        order = ir.Constant(ir.VectorType(ir.IntType(32), self.lanes), sources)
        return self._new(self.builder.shuffle_vector(self.value, self.value, order))

    def decay(self) -> Symbol:
        """exp(-self) for self >= 0, to the last bit or two. Below any use, it is exactly 0."""
        single = isinstance(self.value.type.element, ir.FloatType)
        bits, mantissa, degree, floor = (32, 23, 5, 40.0) if single else (64, 52, 11, 150.0)
        exponent = self * -math.log2(math.e)
        # Adding this number rounds to an integer, and leaves that integer in the lowest bits.
        rounder = 1.5 * 2**mantissa
        shifted = exponent + rounder
        fraction = exponent - (shifted - rounder)
        power: Any = 0
        for coefficient in _power_of_two(degree)[::-1]:
            power = fraction * power + coefficient
        integers = ir.VectorType(ir.IntType(bits), self.lanes)
        whole, power = (self.builder.bitcast(item.value, integers) for item in (shifted, power))
        scaled = self.builder.add(power, self.builder.shl(whole, ir.Constant(integers, mantissa)))
        return self.above(floor, 0, self._new(self.builder.bitcast(scaled, self.value.type)))

    def _apply(self, operation: str, other: Any) -> Symbol:
        write = getattr(self.builder, operation)
        return self._new(write(self.value, self.vector(other).value, flags=_FUSED))

    def _new(self, value: ir.Value) -> Symbol:
        return Symbol(self.builder, value)


def _power_of_two(degree: int) -> list[Any]:
    """The coefficients of a polynomial that is close to 2^x on [-1/2, 1/2]."""
    series = Polynomial([math.log(2) ** n / math.factorial(n) for n in range(18)])
    shortened = series.convert(domain=[-0.5, 0.5], kind=Chebyshev).cutdeg(degree)
    return shortened.convert(kind=Polynomial).coef.tolist()
