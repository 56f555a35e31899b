"""Every speed and memory target, measured in one run. See `python -m benchmarks.speed --help`."""
