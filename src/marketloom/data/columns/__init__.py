"""Find what a table's columns mean, and parse their cells into arrays."""
