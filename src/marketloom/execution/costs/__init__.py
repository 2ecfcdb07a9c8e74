"""What trading cost: each day's outcome against the day without it, and means over days."""
