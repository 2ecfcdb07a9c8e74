"""The two halves of `evaluate`: each gets both sides into one shape, and compares them."""
