"""Trading days: their stylised facts, real against simulated."""
