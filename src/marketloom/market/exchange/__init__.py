"""A price-time-priority exchange in whole ticks, lots and nanoseconds."""
