"""A symbol for a Triton tensor: arithmetic on it writes lines of a Triton function."""

import linecache
from collections.abc import Callable

import triton
import triton.language as tl

from marketloom.signature.solver.symbols import Number, Symbol

_TEMPLATES = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "above": "{} > {}",
    "at_most": "{} <= {}",
    "both": "{} & {}",
    "where": "tl.where({}, {}, {})",
    "max": "tl.maximum({}, {})",
    "min": "tl.minimum({}, {})",
    "decay": "tl.exp(-{})",
    **{name: f"tl.{name}({{}})" for name in ("abs", "sqrt", "exp", "log")},
}


class TensorSymbol(Symbol):
    def __init__(self, lines: list[str], name: str) -> None:
        self.lines, self.name = lines, name

    def __str__(self) -> str:
        return self.name

    def write(self, operation: str, *operands: Number) -> "TensorSymbol":
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {_TEMPLATES[operation].format(*operands)}")
        return TensorSymbol(self.lines, name)


def traced(name: str, function: Callable[..., Number], *sizes: int) -> triton.JITFunction:
    """`function` as a Triton function. Each argument is a tuple of that size, or a tensor if 0."""
    lines: list[str] = []
    names = [f"argument{n}" for n in range(len(sizes))]
    arguments = [
        [TensorSymbol(lines, f"{argument}[{n}]") for n in range(size)]
        or TensorSymbol(lines, argument)
        for argument, size in zip(names, sizes, strict=True)
    ]

    def text(item: Number) -> str:
        if isinstance(item, list | tuple):
            return f"({', '.join(map(text, item))},)"
        if isinstance(item, TensorSymbol):
            return item.name
        return f"tl.full(argument0.shape, {item}, argument0.dtype)"

    result = text(function(*arguments))
    source = "\n    ".join([f"def {name}({', '.join(names)}):", *lines, f"return {result}\n"])
    # Triton compiles from a function's source, which it finds through this cache.
    file, scope = f"<traced {name}>", {"tl": tl, "__name__": __name__}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), scope)
    return triton.jit(scope[name])
