"""One module for each format. Its `open_*` function reads the header, and decodes nothing."""
