"""Everything that is derived from a segmentation, made on this machine from the image itself."""

from dataclasses import dataclass

from irispbt.arrays import Grey, Mask
from irispbt.enrollment.iso_crop import crop, crop_and_mask
from irispbt.enrollment.measures import measure
from irispbt.enrollment.options import Convention
from irispbt.enrollment.overlay import draw_overlay
from irispbt.enrollment.quality import Quality, Thresholds, judge
from irispbt.enrollment.unwrapping import Normalized, unwrap
from irispbt.formats.captures import Capture
from irispbt.segmentation.result import Segmentation


@dataclass(frozen=True, eq=False)
class ComputedOutputs:
    capture: Capture
    segmentation: Segmentation
    thresholds: Thresholds

    def region(self) -> Mask:
        return self.segmentation.region

    def quality(self) -> Quality:
        return judge(measure(self.capture.grey, self.segmentation), self.thresholds, self.capture.kind)

    def overlay(self) -> Grey:
        return draw_overlay(self.capture.grey, self.segmentation)

    def normalized(self, convention: Convention) -> Normalized:
        found = self.segmentation
        return unwrap(self.capture.grey, found.mask, found.pupil, found.iris, convention)

    def cropped(self) -> Grey:
        return crop(self.capture.grey, self.segmentation.iris)

    def cropped_masked(self) -> Grey:
        return crop_and_mask(self.capture.grey, self.segmentation.iris, self.segmentation.eyelids)
