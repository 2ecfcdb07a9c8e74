"""Order flow, message by message."""
