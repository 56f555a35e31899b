"""What the pipeline finds in an image."""

from dataclasses import dataclass, replace

import numpy as np

from irispbt.arrays import Floats, Mask
from irispbt.geometry import Boundary, Eyelids, Side, moved_lids


@dataclass(frozen=True, eq=False)
class Segmentation:
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    confidence: float
    mask: Mask
    """Usable texture: the region less lashes, lid shadow and reflections."""
    region: Mask
    """Between the pupil's edge, the limbus and the lids."""
    pupil_outline: Floats
    """The traced edge's distance from the pupil's centre, on evenly spaced rays clockwise from 3 o'clock."""
    pupil_is_seen: bool = True
    """False where the pupil is little more than a guess."""
    is_upright: bool = True
    side: Side = "unknown"
    strength: float = 0
    """The detector's, which the next frame's search starts with."""
    corner: tuple[int, int] = (0, 0)
    """The left and top of the masks. Until `filling`, they may hold no more than the region's box."""

    def filling(self, shape: tuple[int, ...]) -> Segmentation:
        """With masks of the image's shape."""
        if self.mask.shape == shape:
            return self
        (left, top), (height, width) = self.corner, self.mask.shape
        mask, region = np.zeros(shape, bool), np.zeros(shape, bool)
        mask[top : top + height, left : left + width] = self.mask
        region[top : top + height, left : left + width] = self.region
        return replace(self, mask=mask, region=region, corner=(0, 0))

    def moved(self, right: int, down: int) -> Segmentation:
        if not (right or down):
            return self
        pupil, iris = (
            Boundary(
                ring.x + right,
                ring.y + down,
                ring.radius,
                replace(ring.ellipse, x=ring.ellipse.x + right, y=ring.ellipse.y + down),
            )
            for ring in (self.pupil, self.iris)
        )
        corner = self.corner[0] + right, self.corner[1] + down
        return replace(self, pupil=pupil, iris=iris, eyelids=moved_lids(self.eyelids, right, down), corner=corner)
