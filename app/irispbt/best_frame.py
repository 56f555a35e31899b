"""Choosing among the frames of one eye."""

from collections import Counter
from collections.abc import Iterable

from irispbt.errors import BadRequestError, IrisError, NoIrisError
from irispbt.result import EyeResult, Result


def merit(result: Result) -> tuple[bool, float]:
    """The verdict, and then the score. With a model that has no score, the usable area stands in."""
    quality = result.quality
    return quality.acceptable, (quality.usable_iris_area or 0) if quality.score is None else quality.score


def best_result(frames: Iterable[EyeResult]) -> Result:
    """The first of equals. If no frame has a result, raises the commonest refusal, or else the first fault."""
    best: Result | None = None
    reasons: Counter[str] = Counter()
    fault: IrisError | None = None
    for frame in frames:
        if frame.result and (best is None or merit(frame.result) > merit(best)):
            best = frame.result
        elif isinstance(frame.problem, NoIrisError):
            reasons[frame.problem.reason] += 1
        fault = fault or frame.problem
    if best:
        return best
    raise NoIrisError(reasons.most_common(1)[0][0]) if reasons else fault or BadRequestError("There are no frames.")
