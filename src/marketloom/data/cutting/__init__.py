"""Cut series and books into `Paths`: trading days, one long path and its windows, or a field."""
