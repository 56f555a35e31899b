"""From a score to a distance, and from a false match rate to the distance that matches. Loads nothing heavy."""

from dataclasses import dataclass
from math import exp
from statistics import NormalDist

from irispbt.errors import BadRequestError

COMPARISON_RATE = 1e-6
"""The default chance that two strangers match."""
SEARCH_RATE = 1e-3
"""The default chance that any stranger in a gallery matches."""

SCORE_SCALE = 10
"""A distance is exp(−score / SCORE_SCALE)."""

# Strangers' scores have the tail of the best of some normal draws, one for each roll that is tried. These lie a little
# above the tail of the worst camera that was measured; benchmarks/matching shows by how much.
_STRANGERS = NormalDist(2.35, 1.27)
_DRAWS = 31
_LEAST_RATE = 1e-300  # so that dividing it leaves more than zero


@dataclass(frozen=True)
class Comparison:
    match: bool
    distance: float
    """Less is closer: near 0 for one image, about 0.65 for strangers, and 1 where too little texture is shared."""
    rotation: float
    """Degrees, clockwise on screen, from the first eye to the second. It means nothing without a match."""


def check_rate(false_match_rate: float) -> float:
    if not 0 < false_match_rate < 1:
        raise BadRequestError("The false match rate is a chance above 0 and below 1, such as 1e-6.")
    return max(false_match_rate, _LEAST_RATE)


def threshold(false_match_rate: float) -> float:
    """The largest distance that matches."""
    score = _STRANGERS.mean - _STRANGERS.stdev * NormalDist().inv_cdf(check_rate(false_match_rate) / _DRAWS)
    return exp(-score / SCORE_SCALE)


def search_threshold(false_match_rate: float, strangers: int) -> float:
    """The same, where the rate is the chance that any of so many matches. Never looser than a default comparison."""
    return threshold(min(check_rate(false_match_rate) / max(strangers, 1), COMPARISON_RATE))
