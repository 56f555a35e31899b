"""What the pipeline finds in an image."""

from dataclasses import dataclass

from irispbt.arrays import Floats, Mask
from irispbt.geometry import Boundary, Eyelids, Side


@dataclass(frozen=True, eq=False)
class Segmentation:
    pupil: Boundary
    iris: Boundary
    eyelids: Eyelids
    confidence: float
    mask: Mask
    """Usable texture: the region less lashes, lid shadow and reflections. The image's shape."""
    region: Mask
    """Between the pupil's edge, the limbus and the lids. The image's shape."""
    pupil_outline: Floats
    """The traced edge's distance from the pupil's centre, on evenly spaced rays clockwise from 3 o'clock."""
    pupil_is_seen: bool = True
    """False where the pupil is little more than a guess."""
    is_upright: bool = True
    side: Side = "unknown"
