"""A symbol for a vector of floats: arithmetic on it writes LLVM instructions."""

import math
from functools import cache

from llvmlite import ir
from numba.core import cgutils
from numpy.polynomial import Chebyshev, Polynomial

from marketloom.signature.solver.symbols import Number, Symbol

_ARITHMETIC = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_COMPARISONS = {"above": ">", "at_most": "<="}
_FUNCTIONS = {"abs": "fabs", "sqrt": "sqrt", "exp": "exp", "log": "log"}


class VectorSymbol(Symbol):
    """`value` is a vector of the type `floats`, or a mask for one."""

    def __init__(self, builder: ir.IRBuilder, floats: ir.VectorType, value: ir.Value) -> None:
        self.builder, self.floats, self.value = builder, floats, value
        self._bits = 32 if isinstance(floats.element, ir.FloatType) else 64

    def write(self, operation: str, *operands: Number) -> "VectorSymbol":
        return self._new(self._instruction(operation, *map(self.value_of, operands)))

    def value_of(self, number: Number) -> ir.Value:
        """A symbol's value, or a constant in every lane."""
        return number.value if isinstance(number, VectorSymbol) else self.floats(float(number))

    def _instruction(self, operation: str, *values: ir.Value) -> ir.Value:
        builder = self.builder
        # LLVM would not fuse a product that is used twice, though that shortens the longest chain.
        if operation == "add" and getattr(values[1], "opname", None) == "fmul":
            return self._call("fmuladd", *values[1].operands, values[0])
        if operation in _ARITHMETIC:
            return getattr(builder, _ARITHMETIC[operation])(*values, flags=("contract",))
        if operation in _COMPARISONS:
            return builder.fcmp_ordered(_COMPARISONS[operation], *values)
        if operation in _FUNCTIONS:
            return self._call(_FUNCTIONS[operation], *values)
        if operation in ("max", "min"):
            first_wins = builder.fcmp_ordered(">" if operation == "max" else "<", *values)
            # Without the fence, a running extreme in memory becomes a masked store: slow on AMD.
            return self._call("arithmetic.fence", builder.select(first_wins, *values))
        if operation == "decay":
            return self._decay().value
        return {"both": builder.and_, "where": builder.select}[operation](*values)

    def _call(self, function: str, *values: ir.Value) -> ir.Value:
        name = f"llvm.{function}.v{self.floats.count}f{self._bits}"
        kind = ir.FunctionType(self.floats, [self.floats] * len(values))
        declared = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(declared, values)

    def _decay(self) -> "VectorSymbol":
        """exp(-self), to the last bit or two. Below any use, it is exactly 0."""
        mantissa, degree, floor = (23, 5, 40.0) if self._bits == 32 else (52, 11, 150.0)
        exponent = self * -math.log2(math.e)
        # Adding this number rounds to an integer, and leaves that integer in the lowest bits.
        rounder = 1.5 * 2**mantissa
        shifted = exponent + rounder
        fraction = exponent - (shifted - rounder)
        power: Number = 0
        for coefficient in _power_of_two(degree)[::-1]:
            power = fraction * power + coefficient
        integers = ir.VectorType(ir.IntType(self._bits), self.floats.count)
        whole, power = (self.builder.bitcast(item.value, integers) for item in (shifted, power))
        scaled = self.builder.add(power, self.builder.shl(whole, integers(mantissa)))
        return (self > floor).where(0, self._new(self.builder.bitcast(scaled, self.floats)))

    def _new(self, value: ir.Value) -> "VectorSymbol":
        return VectorSymbol(self.builder, self.floats, value)


@cache
def _power_of_two(degree: int) -> list[float]:
    """The coefficients of a polynomial that is close to 2^x on [-1/2, 1/2]."""
    series = Polynomial([math.log(2) ** n / math.factorial(n) for n in range(18)])
    shortened = series.convert(domain=[-0.5, 0.5], kind=Chebyshev).cutdeg(degree)
    return list(map(float, shortened.convert(kind=Polynomial).coef))
