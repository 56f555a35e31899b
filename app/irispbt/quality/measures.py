"""The ten quality measures, following ISO/IEC 29794-6."""

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.formats.kinds import Kind
from irispbt.geometry import Boundary, Ellipse, Eyelids, centre_gap
from irispbt.padding import captured_box
from irispbt.quality.crops import before_painting, looks_painted, margin_adequacy, unpainted_box
from irispbt.quality.sharpness import sharpness
from irispbt.quality.texture import survey_texture
from irispbt.quality.verdict import Measures
from irispbt.quality.zones import survey_zones
from irispbt.segmentation.result import Segmentation

_DECIMALS = 3
_HARMONICS = 16
# A VGA frame's histogram counts every pixel; a larger frame's skips rows to count about as many.
_HISTOGRAM_PIXELS = 640 * 480


def measure(grey: Grey, segmentation: Segmentation, kind: Kind | None = None) -> tuple[Measures, bool]:
    """The measures, and whether the image is cropped and masked."""
    pupil, iris, captured = segmentation.pupil, segmentation.iris, captured_box(grey)
    is_painted = kind == "cropped_masked" or (kind is None and looks_painted(grey, iris, captured))
    zones = survey_zones(grey, before_painting(segmentation) if is_painted else segmentation, captured)
    values = {
        "usable_iris_area": zones.usable_share and 100 * zones.usable_share,
        "iris_sclera_contrast": iris_sclera_contrast(zones.pupil, zones.outer_iris, zones.sclera),
        "iris_pupil_contrast": iris_pupil_contrast(zones.pupil, zones.inner_iris),
        "pupil_circularity": pupil_circularity(segmentation.pupil_outline),
        "grey_scale_utilisation": entropy(grey[captured]),
        "iris_radius": iris.radius,
        "pupil_dilation": 100 * pupil.radius / iris.radius,
        "concentricity": 100 * max(0, 1 - centre_gap(pupil, iris) / iris.radius),
        "margin_adequacy": margin_adequacy(iris, grey.shape, captured, is_painted or kind == "cropped"),
        "sharpness": sharpness(
            np.ascontiguousarray(grey[unpainted_box(segmentation, captured) if is_painted else captured])
        ),
    }
    rounded = {name: None if value is None else round(float(value), _DECIMALS) for name, value in values.items()}
    return Measures(**rounded), is_painted


def warm_up() -> None:
    """Compile the measures' kernels, or load them from the cache."""
    grey, dot = np.zeros((16, 16), np.uint8), Boundary(8, 8, 4, Ellipse(8, 8, 4, 4, 0))
    found = Segmentation(dot, dot, Eyelids(None, None), 0, grey > 0, grey > 0, np.ones(64))
    measure(grey, found)
    survey_texture(grey, found)


def iris_sclera_contrast(pupil: int | None, iris: int | None, sclera: int | None) -> float | None:
    if pupil is None or iris is None or sclera is None:
        return None
    if pupil >= iris or pupil >= sclera:
        return 0
    return 100 * abs(sclera - iris) / (sclera + iris - 2 * pupil)


def iris_pupil_contrast(pupil: int | None, iris: int | None) -> float | None:
    if pupil is None or iris is None:
        return None
    weber_ratio = abs(iris - pupil) / (20 + pupil)
    return 100 * weber_ratio / (0.75 + weber_ratio)


def pupil_circularity(radii: Floats) -> float | None:
    """Radii are taken in percent of their mean, so that neither the pupil's size nor the number of rays matters."""
    if len(radii) <= 2 * _HARMONICS or not radii.min() > 0:
        return None
    spectrum = np.fft.rfft(radii)
    harmonics = 100 * np.abs(spectrum[1 : _HARMONICS + 1]) / spectrum[0].real
    return max(0, 100 - float(harmonics @ harmonics))


def entropy(grey: Grey) -> float:
    rows = grey[:: max(1, grey.size // _HISTOGRAM_PIXELS)]
    counts = cv2.calcHist([rows], [0], None, [256], [0, 256]).ravel()
    shares = counts[counts > 0].astype(np.float64) / rows.size
    return float(shares @ np.log2(1 / shares))
