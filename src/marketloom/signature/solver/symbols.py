"""A symbol stands for one number in each lane. Arithmetic on it writes a back end's code."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

type Number = Any  # a symbol or, where only arithmetic touches it, a float
type Numbers = Sequence[Number]


def _operation(name: str) -> Callable[..., Number]:
    return lambda self, *others: self.write(name, self, *others)


class Symbol(ABC):
    """Adding 0 and multiplying by 0 write nothing, so sparse algebra costs what it should."""

    @abstractmethod
    def write(self, operation: str, *operands: Number) -> "Symbol":
        """Write one of the operations that this class names."""

    def __add__(self, other: Number) -> Number:
        return self if other == 0 else self.write("add", self, other)

    def __sub__(self, other: Number) -> Number:
        return self if other == 0 else self.write("subtract", self, other)

    def __rsub__(self, other: float) -> Number:
        return self.write("subtract", other or -0.0, self)  # -0.0 - x compiles to a change of sign

    def __mul__(self, other: Number) -> Number:
        return 0 if other == 0 else self.write("multiply", self, other)

    def __rtruediv__(self, other: float) -> Number:
        return self.write("divide", other, self)

    __radd__, __rmul__, __truediv__ = __add__, __mul__, _operation("divide")
    __abs__, sqrt, exp, log = map(_operation, ("abs", "sqrt", "exp", "log"))
    max, min = _operation("max"), _operation("min")
    decay = _operation("decay")  # exp(-self) for self >= 0, which a back end can make cheaper

    # A comparison gives a mask, which is false where either side is NaN.
    __gt__, __le__, __and__ = map(_operation, ("above", "at_most", "both"))
    where = _operation("where")  # mask.where(then, otherwise)
