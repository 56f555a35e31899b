"""The ten quality measures, following ISO/IEC 29794-6."""

import cv2
import numpy as np

from irispbt.arrays import Floats, Grey
from irispbt.geometry import Boundary, Circle, Ellipse, Eyelids, centre_gap
from irispbt.outputs.iso_crop import CROP_HEIGHT, CROP_WIDTH
from irispbt.quality.sharpness import sharpness
from irispbt.quality.verdict import Measures
from irispbt.quality.zones import survey_zones
from irispbt.segmentation.result import Segmentation

_DECIMALS = 3
_HARMONICS = 16
# A VGA frame's histogram counts every pixel; a larger frame's skips rows to count about as many.
_HISTOGRAM_PIXELS = 640 * 480


def measure(grey: Grey, segmentation: Segmentation) -> Measures:
    pupil, iris = segmentation.pupil, segmentation.iris
    zones = survey_zones(grey, segmentation)
    values = {
        "usable_iris_area": zones.usable_share and 100 * zones.usable_share,
        "iris_sclera_contrast": iris_sclera_contrast(zones.pupil, zones.outer_iris, zones.sclera),
        "iris_pupil_contrast": iris_pupil_contrast(zones.pupil, zones.inner_iris),
        "pupil_circularity": pupil_circularity(segmentation.pupil_outline),
        "grey_scale_utilisation": entropy(grey),
        "iris_radius": iris.radius,
        "pupil_dilation": 100 * pupil.radius / iris.radius,
        "concentricity": 100 * max(0, 1 - centre_gap(pupil, iris) / iris.radius),
        "margin_adequacy": margin_adequacy(iris, grey.shape[1], grey.shape[0]),
        "sharpness": sharpness(grey),
    }
    return Measures(**{name: None if v is None else round(float(v), _DECIMALS) for name, v in values.items()})


def warm_up() -> None:
    """Compile the measures' kernels, or load them from the cache."""
    grey, dot = np.zeros((16, 16), np.uint8), Boundary(8, 8, 4, Ellipse(8, 8, 4, 4, 0))
    measure(grey, Segmentation(dot, dot, Eyelids(None, None), 0, grey > 0, grey > 0, np.ones(64)))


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


def margin_adequacy(iris: Circle, width: int, height: int) -> float:
    """How much of the margins of an ISO crop the frame holds. Its edge is half a pixel past its last pixel."""
    across = min(iris.x + 0.5, width - 0.5 - iris.x) / iris.radius - 1
    down = min(iris.y + 0.5, height - 0.5 - iris.y) / iris.radius - 1
    return 100 * max(0, min(1, across / (CROP_WIDTH / 2 - 1), down / (CROP_HEIGHT / 2 - 1)))
