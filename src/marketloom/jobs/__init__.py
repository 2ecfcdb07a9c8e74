"""One function for each command: read, compute, report, and write the output whole."""
