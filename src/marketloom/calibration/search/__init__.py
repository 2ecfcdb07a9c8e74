"""Searches for the lowest score: a grid, or CMA-ES and then a local surrogate."""
