"""A symbol for a Triton tensor: arithmetic on it writes lines of a Triton function."""

from __future__ import annotations

import linecache
import math
from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Any

import triton
import triton.language as tl


def _operation(template: str) -> Callable[..., Any]:
    return lambda self, *others: self.write(template, self, *others)


class Symbol:
    """Adding 0 and multiplying by 0 write nothing, so sparse algebra costs what it should."""

    def __init__(self, lines: list[str], name: str) -> None:
        self.lines, self.name = lines, name

    def __str__(self) -> str:
        return self.name

    def write(self, template: str, *operands: Any) -> Symbol:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {template.format(*operands)}")
        return Symbol(self.lines, name)

    def __add__(self, other: Any) -> Symbol:
        return self if other == 0 else self.write("{} + {}", self, other)

    def __sub__(self, other: Any) -> Symbol:
        return self if other == 0 else self.write("{} - {}", self, other)

    def __rsub__(self, other: float) -> Symbol:
        return self.write("{} - {}", other or -0.0, self)

    def __mul__(self, other: Any) -> Any:
        return 0 if other == 0 else self.write("{} * {}", self, other)

    def __pow__(self, power: int) -> Any:
        return self if power == 1 else self * self ** (power - 1)

    __radd__, __rmul__ = __add__, __mul__
    __truediv__, __rtruediv__ = _operation("{} / {}"), _operation("{1} / {0}")
    __le__, __and__ = _operation("{} <= {}"), _operation("{} & {}")
    __abs__, where = _operation("tl.abs({})"), _operation("tl.where({}, {}, {})")
    max, min = _operation("tl.maximum({}, {})"), _operation("tl.minimum({}, {})")


_ON_SYMBOLS = {
    # As in Python, a NaN counts only if it comes first.
    "max": _operation("tl.where({1} > {0}, {1}, {0})"),
    "min": _operation("tl.where({1} < {0}, {1}, {0})"),
    "math": SimpleNamespace(
        pi=math.pi, **{name: _operation(f"tl.{name}({{}})") for name in ("exp", "log", "sqrt")}
    ),
}


def on_symbols(compiled: Any) -> Callable[..., Any]:
    """A function that was written for Numba's scalars, as one of symbols."""
    function = getattr(compiled, "py_func", compiled)
    return FunctionType(function.__code__, function.__globals__ | _ON_SYMBOLS)


def traced(name: str, function: Callable[..., Any], *sizes: int) -> Any:
    """`function` as a Triton function. Each argument is a tuple of that size, or a tensor if 0."""
    lines: list[str] = []
    names = [f"argument{n}" for n in range(len(sizes))]
    arguments = [
        [Symbol(lines, f"{argument}[{n}]") for n in range(size)] or Symbol(lines, argument)
        for argument, size in zip(names, sizes, strict=True)
    ]

    def text(item: Any) -> str:
        if isinstance(item, list | tuple):
            return f"({', '.join(map(text, item))},)"
        if isinstance(item, Symbol):
            return item.name
        return f"tl.full(argument0.shape, {item}, argument0.dtype)"

    result = text(function(*arguments))
    source = "\n    ".join([f"def {name}({', '.join(names)}):", *lines, f"return {result}\n"])
    # Triton compiles from a function's source, which it finds through this cache.
    file, scope = f"<traced {name}>", {"tl": tl, "__name__": __name__}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), scope)
    return triton.jit(scope[name])
