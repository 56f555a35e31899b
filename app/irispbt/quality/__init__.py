"""The measures of a capture, and the verdict on them."""
