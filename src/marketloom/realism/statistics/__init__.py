"""The statistics that every comparison shares."""
