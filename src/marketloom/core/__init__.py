"""What every layer shares. Importing any of it, `settings` apart, needs NumPy alone."""
