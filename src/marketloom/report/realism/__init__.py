"""The reports of `evaluate` and `fit`: real against simulated."""
