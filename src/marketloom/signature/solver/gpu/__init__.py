"""The solver's loops for CUDA tensors, in Triton. Arguments in capitals are compiled in.

Each term of a mask is a whole block: Triton's interpreter mistypes a comparison of two scalars.
"""

from importlib.util import find_spec

from marketloom.core.errors import SettingError

if not find_spec("triton"):
    raise SettingError(
        "signature kernels on a GPU need Triton: install marketloom[gpu], or use the CPU"
    )
