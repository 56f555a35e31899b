"""The service past its limits. See `python -m benchmarks.overload --help`."""
