"""The Numba back end. The recurrence is serial within a pair of paths, so lanes hold pairs."""
