"""The strips, crops and pictures that are derived from a segmentation."""
