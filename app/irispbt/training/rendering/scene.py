"""Everything about a rendered eye that can be chosen; the seed decides the rest."""

from dataclasses import dataclass
from typing import Literal

Lamp = Literal["none", "spot", "pair", "ring", "window"]


@dataclass(frozen=True)
class Scene:
    """The defaults are an ordinary, well-captured near-infrared eye.

    Lengths are in iris radii and greys run from 0 to 255, unless a field says otherwise.
    """

    # Framing
    iris_x: float | None = None
    """In pixels. None is the frame's centre, as for `iris_y`."""
    iris_y: float | None = None
    iris_radius: float | None = None
    """In pixels. None is 0.23 of the frame's shorter side."""
    roll: float = 0.0
    """In degrees, clockwise on screen."""

    # Eyeball
    dilation: float = 0.38
    """The pupil's radius over the iris's."""
    pupil_offset: tuple[float, float] = (0.02, -0.01)
    pupil_irregularity: float = 0.01
    """How far the pupil's edge strays from a circle, as a share of its radius."""
    gaze: tuple[float, float] = (0.0, 0.0)
    """Degrees to the right and downward. It flattens the iris and moves it toward a corner of the eye."""
    limbus_softness: float = 0.04
    limbal_ring: float = 0.12
    """The share of light that the iris loses at its rim."""
    texture: float = 0.16
    """The contrast of the iris's pattern, as a share of its grey."""
    texture_reach: float = 0.7
    """How far from the pupil (0) toward the limbus (1) the pattern stays strong."""
    veins: float = 0.03

    # Lids
    upper_lid: float = 0.88
    """The margin's height above the iris's centre; `lower_lid` is the depth below it."""
    lower_lid: float = 0.97
    lower_sag: float | None = None
    """How far the lower margin hangs below the corners; from beneath it arches above them. None is random."""
    openness: float = 1.0
    """1 leaves the lids where they are set; 0 brings the upper one down onto the lower."""
    rim: float | None = None
    """The width of the upper lid's bare margin, which shows most from beneath. None is random."""
    lid_shadow: float = 0.22
    """The share of light lost just under the upper lid."""
    lash_line: float = 0.4
    """The share of light lost along the roots of the upper lashes."""
    tear_line: float = 0.15
    """The share of light lost where each lid meets the eyeball."""
    hood: float | None = None
    """The height above the margin of a fold that hides the lashes' roots, if any. At 0 it hides the margin too."""
    wrinkles: float = 0.02
    """The share of light lost in the skin's fine lines."""

    # Hair
    lash_count: int = 110
    lash_length: float = 0.42
    lash_width: float = 0.02
    lash_droop: float = 0.0
    """0 for lashes that curl up and away, 1 for lashes that hang over the eye."""
    lash_darkness: float = 0.8
    stray_hairs: int = 0

    # Light
    pupil_grey: float = 18.0
    iris_grey: float = 105.0
    sclera_grey: float = 180.0
    skin_grey: float = 175.0
    shading: float = 0.12
    """The unevenness of the light, as a share of it."""
    lamp: Lamp = "pair"
    """What the cornea reflects."""
    lamp_offset: float = 0.14
    """That reflection's distance from the pupil's centre."""
    lamp_size: float = 1.0
    """A lamp near the eye has a larger reflection than the usual 1."""
    wetness: float = 0.3
    """From 0 to 1: how much the lids' rims and the skin sparkle."""
    spectacles: bool = False

    # Camera
    blur: float = 0.6
    """A Gaussian's σ, in pixels."""
    sharpening: float = 0.0
    """The gain of the unsharp mask that some scanners apply."""
    noise: float = 1.5
    """A standard deviation, in grey levels."""
