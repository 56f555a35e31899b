"""One image's shapes, as COCO holds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

import cv2
import numpy as np
from pycocotools import mask as coco_mask
from pydantic import BaseModel, Field, NonNegativeInt

from irispbt.arrays import Mask
from irispbt.errors import DataError
from irispbt.formats.limits import MAX_SIDE

Part = Literal["iris", "pupil", "lids"]
"""The whole limbus, the pupil, and the opening between the lids."""
Marker = Literal["draft", "checked", "no_iris"]
"""What a small box in the corner says of the image. A shape survives every tool, where an attribute may not."""
PARTS: tuple[Part, ...] = get_args(Part)
MARKERS: tuple[Marker, ...] = get_args(Marker)

Polygon = Annotated[list[Annotated[float, Field(ge=-MAX_SIDE, le=2 * MAX_SIDE)]], Field(min_length=6)]
"""x and y in turn, from the top-left pixel's outer corner."""
_ROUNDING = np.ones((2, 2), np.uint8)  # no outline that a tool merely rounded differs by so thick a patch


class RunLengths(BaseModel):
    size: tuple[int, int]
    counts: list[NonNegativeInt] | str


Shape = list[Polygon] | RunLengths


@dataclass(frozen=True, eq=False)
class Outlines:
    place: str
    """The file and image, for messages."""
    size: tuple[int, int]
    """Height and width."""
    shapes: Mapping[Part, list[Shape]]
    markers: frozenset[str] = frozenset()

    def region(self) -> Mask:
        if "iris" not in self.shapes:
            raise DataError("no shape is labelled iris. Draw one, or label the corner's box no_iris.")
        region = self._filled("iris") & ~self._filled("pupil")
        return region & self._filled("lids") if "lids" in self.shapes else region

    def is_moved_from(self, other: Outlines) -> bool:
        """Whether a part that both have lies elsewhere, by about two pixels."""
        return self.size == other.size and any(
            cv2.erode((self._filled(part) ^ other._filled(part)).view(np.uint8), _ROUNDING, borderValue=(0,)).any()
            for part in self.shapes.keys() & other.shapes.keys()
        )

    def _filled(self, part: Part) -> Mask:
        filled = np.zeros(self.size, bool)
        for shape in self.shapes.get(part, ()):
            filled |= self._decode(shape) > 0
        return filled

    def _decode(self, shape: Shape) -> Mask:
        try:
            if isinstance(shape, list):
                encoded = coco_mask.merge(coco_mask.frPyObjects(shape, *self.size))
            elif shape.size != self.size:
                raise ValueError
            else:
                encoded = shape.model_dump()
                encoded = encoded if isinstance(shape.counts, str) else coco_mask.frPyObjects(encoded, *self.size)
            return np.asarray(coco_mask.decode(encoded))
        except ValueError, OverflowError:
            raise DataError("a mask does not fit the image's size.") from None
