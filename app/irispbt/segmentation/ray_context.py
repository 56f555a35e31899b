"""What the other rays of a strip show at the same distance. An edge that is faint here may be plain there."""

from irispbt.arrays import Planes
from irispbt.compiled import kernel
from irispbt.pbt.planes import BOX_3X9
from irispbt.segmentation.polar import PAD, RAYS

RAY_PLANES = 2


@kernel
def add_other_rays(planes: Planes, first: int) -> None:
    """Fill two planes: the ray that mirrors this one left to right, and the mean of the rays clear of the upper lid."""
    boxes, mirrored, ring = planes[BOX_3X9], planes[first], planes[first + 1]
    rows, columns = boxes.shape
    for row in range(rows):
        total = 0
        for ray in range(-2, RAYS // 2 + 2):
            total += boxes[row, PAD + ray]
        mean = total // (RAYS // 2 + 4)
        for column in range(columns):
            mirrored[row, column] = boxes[row, PAD + (RAYS // 2 - 1 + PAD - column) % RAYS]
            ring[row, column] = mean
