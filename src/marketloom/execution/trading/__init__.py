"""How a strategy meets the market: its desk, its orders, and the day that calls it."""
