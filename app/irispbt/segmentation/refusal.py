"""The decision to answer with one of the candidates, or to refuse, and why."""

from irispbt.errors import Reason
from irispbt.geometry import overlaps
from irispbt.model.description import Limits
from irispbt.segmentation.candidates import EyeCandidate


def refusal_reason(candidates: list[EyeCandidate], limits: Limits) -> Reason | None:
    """None if the first candidate, which is the surest, is the one good eye."""
    if not candidates or candidates[0].confidence < limits.plausible:
        return "not_found"
    best, *others = candidates
    for other in others:
        if other.confidence >= limits.least_confidence and not overlaps(other.shapes.iris, best.shapes.iris):
            return "multiple_eyes"
    if best.shapes.iris.radius < limits.smallest_radius:
        return "too_small"
    is_sure = best.confidence >= limits.least_confidence
    if best.visible < (limits.least_visible if is_sure else limits.half_hidden):
        return "occluded"
    return None if is_sure else "uncertain"
