"""`evaluate` for days, paths and fields: each gets both sides into one shape, and compares them."""
