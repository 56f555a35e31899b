"""A view's planes, by the names that its model gives them."""

from collections.abc import Callable, Mapping
from typing import Any, cast

import cv2
import numpy as np

from irispbt.arrays import Colour, Grey, Planes
from irispbt.model.description import View
from irispbt.model.names import ColourPlane
from irispbt.pbt.planes import TOP, build_planes
from irispbt.segmentation.views.tones import tone_curve

type PlaneTable[Name: str, Context] = Mapping[Name, Callable[[Planes, Context], object]]
"""For each name, the code that fills such a plane. A plane comes after any that it reads."""

# Ratios of channels, which exposure leaves alone. The offset keeps noise in the shadows from passing for colour.
_LOG_LEVELS = np.round(70 * np.log1p(np.arange(256) / 10)).astype(np.uint8)
_RED, _GREEN, _BLUE = range(3)
_NEUTRAL = {_RED: 48, _BLUE: 72}  # what a grey pixel gives


class Stack:
    """Holds the filters of a sampled picture, and its colour planes. The caller fills in the context."""

    def __init__(self, view: View, sampled: Grey | Colour, toned: tuple[int, int, int, int]) -> None:
        """`toned` is the top, bottom, left and right of the box that the tone curve is fitted to."""
        mix = view.tones.colour_mix
        self.grey = sampled if mix is None else cast(Grey, cv2.transform(sampled, np.array([mix])))
        self.tones = tone_curve(self.grey, toned, view.tones)
        self.planes = build_planes(self.grey, self.tones, view.window)
        self._index = view.index
        if mix is not None:
            self.fill(COLOUR_PLANES, cv2.split(cv2.LUT(cv2.blur(sampled, (3, 3)), _LOG_LEVELS)))

    def __getitem__(self, name: str) -> Planes:
        plane: Planes = self.planes[self._index[name]]
        return plane

    def fill[Name: str, Context](self, table: PlaneTable[Name, Context], context: Context) -> None:
        """Those of the table's planes that the view has."""
        for name, draw in table.items():
            if name in self._index:
                draw(self.planes[self._index[name]], context)


def _channel_ratio(channel: int, size: int) -> Callable[[Planes, Any], object]:
    def draw(plane: Planes, logs: Any) -> None:
        ratio = cv2.addWeighted(logs[channel], 1, logs[_GREEN], -1, _NEUTRAL[channel])
        ratio = cv2.blur(ratio, (size, size)) if size > 1 else ratio
        cv2.threshold(ratio, TOP, TOP, cv2.THRESH_TRUNC, plane.view(np.uint8))

    return draw


COLOUR_PLANES: PlaneTable[ColourPlane, Any] = {
    "redness": _channel_ratio(_RED, 1),
    "blueness": _channel_ratio(_BLUE, 1),
    "redness_9x9": _channel_ratio(_RED, 7),
    "blueness_9x9": _channel_ratio(_BLUE, 7),
}
