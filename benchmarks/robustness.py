"""How steady the circles are, what the usable mask drops, and whether that helps recognition."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np

from irispbt.arrays import Grey
from irispbt.datasets.folders import read_folders
from irispbt.datasets.sample import Sample
from irispbt.evaluation.figures import Segment, ask
from irispbt.evaluation.image_scores import Outcome
from irispbt.evaluation.recognition import can_match, recognition
from irispbt.geometry import Circle, circle_gap
from irispbt.matching.encoding import make_template
from irispbt.matching.template import EMPTY
from irispbt.model.file import BUNDLED_MODEL, load_model
from irispbt.segmentation.pipeline import segment
from irispbt.segmentation.result import Segmentation
from irispbt.training.rendering.samples import UNSEEN_SEED, render_nth_eye

STEADY = 0.03  # iris radii: the distance between centres plus the gap in radius, for the worse circle
CHANGES = {"mirrored": (-1, 1), "scaled by 0.5": (0.5, 0.5), "scaled by 4": (4, 4)}
"""The factors on x and y."""


def movement(sample: Sample, first: Segmentation, factors: tuple[float, float], segmenter: Segment) -> float:
    """How far a change to the image moves the circles, in iris radii. A refusal moves them without bound."""
    mirrored, scale = factors[0] < 0, factors[1]
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC

    def changed(image: Grey) -> Grey:
        return cv2.resize(
            cv2.flip(image, 1) if mirrored else image, None, fx=scale, fy=scale, interpolation=interpolation
        )

    second = ask(segmenter, changed(sample.grey), None if sample.colour is None else changed(sample.colour))
    if not isinstance(second, Segmentation):
        return np.inf

    def undone(circle: Circle) -> Circle:
        x, y = (circle.x + 0.5) / scale - 0.5, (circle.y + 0.5) / scale - 0.5
        return Circle(sample.grey.shape[1] - 1 - x if mirrored else x, y, circle.radius / scale)

    gaps = circle_gap(first.pupil, undone(second.pupil)), circle_gap(first.iris, undone(second.iris))
    return max(gaps) / first.iris.radius


def steadiness(samples: Sequence[Sample], answers: Sequence[Outcome], segmenter: Segment) -> Iterator[str]:
    answered = [(s, answer) for s, answer in zip(samples, answers, strict=True) if isinstance(answer, Segmentation)]
    yield f"{len(answered)} of {len(samples)} eyes answered"
    for name, factors in CHANGES.items() if answered else ():
        moves = np.array([movement(sample, first, factors, segmenter) for sample, first in answered])
        yield (
            f"{name}: {np.mean(moves < STEADY):.1%} move under {STEADY} radii, "
            f"median {np.median(moves):.4f}, {np.isinf(moves).sum()} refused"
        )


def mask_against_region(samples: Sequence[Sample], answers: Sequence[Outcome]) -> Iterator[str]:
    eyes = [(sample.subject, sample.eye) for sample in samples]
    for kind in ("mask", "region") if can_match(eyes) else ():
        templates = [
            make_template(sample.grey, getattr(answer, kind), answer.pupil, answer.iris)
            if isinstance(answer, Segmentation)
            else EMPTY
            for sample, answer in zip(samples, answers, strict=True)
        ]
        matched = recognition(templates, eyes)
        yield f"with the {kind}: EER {matched.eer:.2f}%, d' {matched.d_prime:.2f}"


def occluders(count: int, hard: bool, segmenter: Segment) -> Iterator[str]:
    """Over the true region of each rendered eye that is answered."""
    pixels, kept, answered = np.zeros(3), np.zeros(3), 0
    for index in range(count):
        eye = render_nth_eye(UNSEEN_SEED, index, hard)
        if eye.region.any() and isinstance(answer := ask(segmenter, eye.grey, eye.colour), Segmentation):
            kinds = eye.glints & eye.region, eye.lashes & eye.region, eye.mask
            pixels += [np.count_nonzero(kind) for kind in kinds]
            kept += [np.count_nonzero(kind & answer.mask) for kind in kinds]
            answered += 1
    glints, lashes, clean = kept / pixels
    yield f"{answered} of {count} answered"
    yield f"glint pixels dropped: {1 - glints:.1%}"
    yield f"lash pixels dropped: {1 - lashes:.1%}"
    yield f"clean pixels kept: {clean:.1%}"


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", default=BUNDLED_MODEL, type=click.Path(path_type=Path), help="[default: the bundled one]")
@click.option("--rendered", default=200, show_default=True, help="How many eyes of each rendered series.")
def main(folders: tuple[Path, ...], model: Path, rendered: int) -> None:
    segmenter = partial(segment, model=load_model(model))
    for folder in folders:
        samples = [sample for sample in read_folders([folder]) if sample.has_iris]
        answers = [ask(segmenter, sample.grey, sample.colour) for sample in samples]
        print(folder, *steadiness(samples, answers, segmenter), *mask_against_region(samples, answers), sep="\n  ")
    for series in ("ordinary", "hard") if rendered else ():
        print(f"rendered, {series}", *occluders(rendered, series == "hard", segmenter), sep="\n  ")


if __name__ == "__main__":
    main()
