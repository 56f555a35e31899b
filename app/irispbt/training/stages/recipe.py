"""How one stage's tree is trained."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from irispbt.model.description import Tones
from irispbt.model.forests import Forest
from irispbt.model.names import ColourPlane
from irispbt.pbt.planes import LARGE_PLANES, SMALL_PLANES
from irispbt.training.augmentation import Augmentation
from irispbt.training.boosting.growth import TreeShape
from irispbt.training.boosting.mining import LabelledPlanes
from irispbt.training.corpus import BALANCE, Corpus, Sampler
from irispbt.training.example import Example

_DARK_IRIS_MIX = 0.7, 0.3, 0.0  # melanin lets red through, so a dark iris's pupil shows best in it
# How much an example counts for the other kind of forest: colour turned grey, and a grey eye that is given colour.
_GREYED_FAVOUR, _COLOURED_FAVOUR = 0.3, 0.12


@dataclass(frozen=True)
class Recipe:
    shape: TreeShape
    label: Callable[[Example, Forest, np.random.Generator], LabelledPlanes | None]
    """The forest holds the earlier stages' trees, and this one's so far."""
    favour: Callable[[Example], float]
    """How much likelier than usual an example is to be drawn; 0 if its labels cannot teach this stage."""
    augmentation: Augmentation
    balance: float = BALANCE
    view_share: float = 1
    """Of the preset's views."""
    pixels_per_view: int = 40
    in_colour: bool = True
    """Whether the colour forest has a tree of its own for this, or asks the grey one's."""

    def sampler(self, corpus: Corpus, in_colour: bool) -> Sampler | None:
        return corpus.sampler(lambda example: self.favour(example) * _fit_for(example, in_colour), self.balance)


def _fit_for(example: Example, in_colour: bool) -> float:
    if example.is_colour == in_colour:
        return 1
    return _COLOURED_FAVOUR * (example.labels is not None) if in_colour else _GREYED_FAVOUR


def picture(in_colour: bool, large_boxes: bool, context: Any = None) -> dict[str, Any]:
    """The planes and tones of a view. `context` is one of the types in `model.names`."""
    colour = get_args(ColourPlane)[: 4 if large_boxes else 2] if in_colour else ()
    return {
        "planes": (LARGE_PLANES if large_boxes else SMALL_PLANES) + colour + get_args(context),
        "tones": Tones(0.4, 0.47, 0.13, 0.02, 0.96, 12.0, _DARK_IRIS_MIX if in_colour else None),
    }
