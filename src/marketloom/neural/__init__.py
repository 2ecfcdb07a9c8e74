"""Neural generators, one package each, and the training loop that they share."""
