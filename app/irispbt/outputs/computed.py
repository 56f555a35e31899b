"""Everything that is derived from a segmentation, made on this machine from the image itself."""

from dataclasses import dataclass
from typing import Any

from irispbt.arrays import Grey, Mask
from irispbt.formats.captures import Capture
from irispbt.matching.encoding import make_template
from irispbt.outputs.iso_crop import crop, crop_and_mask
from irispbt.outputs.options import Convention
from irispbt.outputs.overlay import draw_overlay
from irispbt.outputs.unwrapping import Normalized, unwrap
from irispbt.quality.assessment import Assessor
from irispbt.quality.verdict import Quality
from irispbt.segmentation.result import Segmentation


@dataclass(eq=False)
class ComputedOutputs:
    capture: Capture
    found: Segmentation
    assessor: Assessor

    @property
    def segmentation(self) -> Segmentation:
        """Its masks take a whole frame of memory each, so they are not drawn until they are needed."""
        self.found = self.found.filling(self.capture.grey.shape)
        return self.found

    def __call__(self, name: str, *arguments: Any) -> Any:
        return getattr(self, name)(*arguments)

    def image(self) -> Grey:
        return self.capture.grey.copy()  # the outputs still to be made need the original

    def mask(self) -> Mask:
        return self.segmentation.mask

    def region(self) -> Mask:
        return self.segmentation.region

    def quality(self) -> Quality:
        return self.assessor.assess(self.capture, self.segmentation)

    def overlay(self) -> Grey:
        return draw_overlay(self.capture.grey, self.segmentation)

    def normalized(self, convention: Convention) -> Normalized:
        found = self.segmentation
        return unwrap(self.capture.grey, found.mask, found.pupil, found.iris, convention)

    def cropped(self) -> Grey:
        return crop(self.capture.grey, self.found.iris)

    def cropped_masked(self) -> Grey:
        return crop_and_mask(self.capture.grey, self.found.iris, self.found.eyelids)

    def record(self, *_: object) -> None:
        """A result writes its own, unless a service has sent one."""

    def template(self) -> bytes:
        found = self.segmentation
        return make_template(self.capture.grey, found.mask, found.pupil, found.iris)
