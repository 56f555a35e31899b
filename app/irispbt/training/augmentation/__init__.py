"""Other captures that an eye might have given: another eye's state, another framing, another light and camera."""

from dataclasses import dataclass

import numpy as np

from irispbt.training.augmentation import camera, conditions, eye, framing, lid
from irispbt.training.augmentation.light import in_light
from irispbt.training.example import Example

_WORTH_SHRINKING = 0.85
_ON_LABELLED_GREY = (
    (0.25, eye.dilate),
    (0.12, conditions.fade_limbus),
    (0.36, conditions.band_iris),
    (0.25, eye.retint),
    (0.1, conditions.lighten_pupil),
    (0.36, lid.move_a_lid),
    (0.12, conditions.line_lids),
    (0.2, eye.add_occluders),
    (0.06, eye.add_glasses),
    (0.07, eye.paint_as_iso),
)
_ON_CIRCLES = ((0.15, conditions.lighten_pupil),)


@dataclass(frozen=True)
class Augmentation:
    largest_radius: float = 115
    """Pixels of iris radius. Where a stage looks no closer, more would only cost time."""
    gentle_share: float = 0.4
    """Of views stay close to the original, which keeps accuracy on good captures."""


_USUAL = Augmentation()


def augment(example: Example, rng: np.random.Generator, in_colour: bool = False, how: Augmentation = _USUAL) -> Example:
    gentle = rng.random() < how.gentle_share
    scale = framing.random_scale(example, gentle, how.largest_radius, rng)
    if gentle:
        return camera.adjust_exposure(in_light(framing.reframe(example, scale, gentle, rng), in_colour, rng), rng)
    # Painting is quicker once a picture is small.
    view, scale = (framing.rescale(example, scale), 1) if scale < _WORTH_SHRINKING else (example, scale)
    if not in_colour:
        view = in_light(view, in_colour, rng)
    for chance, change in _ON_CIRCLES if view.labels is None or view.is_colour else _ON_LABELLED_GREY:
        if view.truth and rng.random() < chance:
            view = change(view, rng)
    return camera.degrade(framing.reframe(in_light(view, in_colour, rng), scale, gentle, rng), rng)
