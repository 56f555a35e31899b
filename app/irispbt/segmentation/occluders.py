"""Stage 5, for the usable mask: a tree finds the lashes, lid shadow and reflections on the region."""

from typing import cast

import cv2

from irispbt.arrays import Grey
from irispbt.pbt.inference import probabilities
from irispbt.pbt.tree import Tree
from irispbt.segmentation.views.close_up import CloseUp


def find_occluders(close: CloseUp, tree: Tree) -> Grey:
    """How likely each sample of the close-up is to be hidden, from 0 to 255."""
    return cast(Grey, cv2.convertScaleAbs(probabilities(tree, close.stack.planes, close.wanted), alpha=255))
