"""The reports of `backtest` and `impact`."""
