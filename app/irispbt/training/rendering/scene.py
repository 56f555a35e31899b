"""Everything about a rendered eye that can be chosen; the seed decides the rest."""

from dataclasses import dataclass
from typing import Literal

from irispbt.training.rendering.palette import Palette, Tints

Lamp = Literal["none", "spot", "pair", "ring", "window"]
SideCode = Literal["L", "R"]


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

    # Face
    side: SideCode | None = None
    """Which eye: "L" has the nose on the picture's left. None favours neither side."""
    socket: float = 0.0
    """From 0 to 1: how deep the eye lies in the shade of the brow and the nose."""
    brow: float = 0.0
    """The share of light lost in the body of the brow. At 0 it is only a few hairs."""
    face_edge: float | None = None
    """How far from the iris, away from the nose, hair or background begins. None is beyond the frame."""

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
    """The share of light lost in the sclera's vessels."""
    sclera_shade: float = 0.0
    """From 0 to 1: how much the sclera darkens toward the lids and the corners."""
    redness: float = 0.0
    """From 0 to 1: how bloodshot the sclera is. It shows only in colour."""
    inner_tone: float = 1.0
    """The iris's grey inside the collarette, over its grey outside."""
    sector_tone: float = 1.0
    """The grey of one wedge of the iris, over the rest's."""
    collarette: float = 0.0
    """The share of light gained along the collarette's ridge, or lost if negative."""
    arcus: float = 0.0
    """From 0 to 1: the opacity of the pale ring that age leaves just inside the limbus."""
    cataract: float = 0.0
    """From 0 to 1: how far the lens is clouded toward the sclera's grey."""
    contact_lens: float | None = None
    """The grey of a patterned lens's print, if one is worn. The print counts as iris."""

    # Lids
    upper_lid: float = 0.88
    """The margin's height above the iris's centre; `lower_lid` is the depth below it."""
    lower_lid: float = 0.97
    lower_sag: float | None = None
    """How far the lower margin hangs below the corners; from beneath it arches above them. None is random."""
    opening_width: float = 1.0
    """The distance between the corners, over an adult's. A child's is about 0.8."""
    openness: float = 1.0
    """1 leaves the lids where they are set; 0 brings the upper one down onto the lower."""
    rim: float | None = None
    """The width of the upper lid's bare margin, which shows most from beneath. None is random."""
    lid_shadow: float = 0.22
    """The share of light lost just under the upper lid."""
    lash_shade: float = 0.0
    """The share of light lost in the broad, soft shade of the upper lashes, on skin and eyeball alike."""
    lash_line: float = 0.4
    """The share of light lost along the roots of the upper lashes."""
    tear_line: float = 0.15
    """The share of light lost where each lid meets the eyeball."""
    hood: float | None = None
    """The height above the margin of a fold that hides the lashes' roots, if any. At 0 it hides the margin too."""
    crease: float = 0.0
    """The share of light lost in the shade of the upper lid's crease, besides its fine line."""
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

    # Make-up
    eyeliner: float = 0.0
    """The line's width along the upper lid."""
    lower_eyeliner: float = 0.0
    """The same along the lower lid."""
    mascara: float = 0.0
    """From 0 to 1: how much thicker, longer and blacker the lashes are."""
    eye_shadow: float = 0.0
    """From 0 to 1: the opacity of the powder on the lids."""

    # Light
    palette: Palette | None = None
    """The hues, for a picture in colour. None gives a grey one."""
    pupil_grey: float = 18.0
    """Above the iris's for red-eye, or for an infrared lamp on the camera's axis."""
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
    vignette: float = 0.0
    """From 0 to 1: how fast the light falls away from the middle of the lamp's beam."""
    room: float = 0.0
    """From 0 to 1: how brightly the cornea mirrors windows, walls and sky."""
    spectacles: bool = False
    glare: float = 0.0
    """The half-width of a large reflection on a spectacle lens."""

    # Camera
    blur: float = 0.6
    """A Gaussian's σ, in pixels."""
    flare: float = 0.0
    """The share of light that the lens scatters over the whole frame, which lifts the blacks."""
    sharpening: float = 0.0
    """The gain of the unsharp mask that some scanners apply."""
    noise: float = 1.5
    """A standard deviation, in grey levels."""
    chroma_noise: float = 0.0
    """The same for blotches of false colour."""

    def __post_init__(self) -> None:
        if self.side not in ("L", "R", None):
            raise ValueError(f'side is {self.side!r}. Give "L", "R" or None.')

    @property
    def nose(self) -> int:
        """The sign of u toward the nose, or 0 with no side."""
        return {"L": -1, "R": 1, None: 0}[self.side]

    @property
    def tints(self) -> Tints:
        return Tints(self.palette)
