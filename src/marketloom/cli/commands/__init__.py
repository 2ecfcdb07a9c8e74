"""One command a file. Each imports its job when it runs, so that `--help` is fast."""
