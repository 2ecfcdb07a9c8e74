"""The signature kernels of pairs of paths that are already checked and mapped by a static kernel.

`problems` cuts the pairs into `tiles`, and `pairs` solves each tile to the tolerance. The
mathematics is in `forms`, `schemes` and `accuracy`, written on `symbols`. The two back ends, `cpu`
and `gpu`, compile that same mathematics and add only the loops.
"""
