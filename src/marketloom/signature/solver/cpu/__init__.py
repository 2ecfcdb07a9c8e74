"""The Numba back end. The recurrence is serial within a pair of paths, so lanes hold pairs.

`launch` plans a `layout` and starts the loop in `blocks`. That runs `stages`, which are written in
`packing`, `grids`, `sweeps` and `verdicts`, on the vectors of `lanes` and `arithmetic`.
"""
