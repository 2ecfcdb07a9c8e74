"""The reports of `calibrate` and `demo`."""
