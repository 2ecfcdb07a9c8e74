"""Infer a market's clock: its zone, its hours, and whether stamps start or end their bars."""
