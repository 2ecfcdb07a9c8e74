"""What is traded: a user's strategy, or a built-in one."""
