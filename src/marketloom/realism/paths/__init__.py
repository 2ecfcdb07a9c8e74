"""Paths of any kind, and forecasts of them."""
