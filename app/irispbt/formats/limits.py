"""Default limits on what is read, set above any real capture."""

MAX_PIXELS = 51_000_000
"""A camera of "50 megapixels" writes 50.3."""
MAX_RECORD_IMAGES = 16
MAX_FILE_BYTES = 2**30
"""For a file on disk, so that a video in a folder of images is not read into memory."""
MAX_SIDE = 1_000_000
"""In pixels. It is libpng's limit, and nearly OpenCV's."""
