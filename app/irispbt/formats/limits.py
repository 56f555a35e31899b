"""Default limits on what is read, set above any real capture."""

MAX_PIXELS = 50_000_000
MAX_RECORD_IMAGES = 16
