"""The trees of a model, in the order that they are asked. Apart, so that `--help` need not load numba."""

EDGE_TREES = ("pupil", "limbus", "eyelid")
STAGE_NAMES = ("detector", *EDGE_TREES, "region", "occluder")
