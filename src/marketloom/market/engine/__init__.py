"""The event loop and the arrays that it runs on."""
