"""Reads the Accept header."""

from python_multipart.multipart import parse_options_header


def prefers_png(accept: str) -> bool:
    """Only a client that names PNG, and ranks it above JSON, gets the bare mask."""
    if "image/png" not in accept.lower():
        return False
    weights = dict(_weighted(item) for item in accept.split(","))
    png = weights.get(b"image/png", 0.0)
    return png > weights.get(b"application/json", 0.0) and png >= weights.get(b"*/*", 0.0)


def _weighted(item: str) -> tuple[bytes, float]:
    media_type, parameters = parse_options_header(item)
    try:
        return media_type, float(parameters.get(b"q", b"1"))
    except ValueError:
        return media_type, 0.0
