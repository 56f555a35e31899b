"""What the trees are shown: an image resampled onto small grids, and the planes made from those."""
