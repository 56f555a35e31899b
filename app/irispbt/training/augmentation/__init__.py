"""Other captures that an eye might have given: another eye's state, another framing, another camera."""

import numpy as np

from irispbt.training.augmentation import camera, eye, framing
from irispbt.training.example import Example

_GENTLE_SHARE = 0.45  # of views stay close to the original, which keeps accuracy on good captures


def augment(example: Example, rng: np.random.Generator) -> Example:
    gentle = rng.random() < _GENTLE_SHARE
    view = framing.reframe(example, gentle, rng)
    return camera.adjust_exposure(view, rng) if gentle else camera.degrade(eye.vary(view, rng), rng)
