"""What each addition to the paper gains: the model's scores with one at a time taken out."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from irispbt.datasets.folders import read_folders
from irispbt.evaluation.figures import evaluate_samples
from irispbt.geometry import Eyelids
from irispbt.model.file import BUNDLED_MODEL, load_model
from irispbt.segmentation import detector, limbus, occluders, pipeline, pupil, region, rings
from irispbt.segmentation import frame as layout
from irispbt.segmentation.otsu import AT_THRESHOLD
from irispbt.segmentation.outline import RAYS, Shapes


def region_from_shapes_and_otsu(frame, eyelids, _tree):
    region.add_context(frame, eyelids)
    near_pupil = abs(frame.planes[layout.PAST_PUPIL] - layout.ON_CURVE) < layout.distance_value(0.05) - layout.ON_CURVE
    past_pupil = np.where(
        near_pupil, frame.planes[layout.PUPIL_OTSU] > AT_THRESHOLD, frame.planes[layout.PAST_PUPIL] > layout.ON_CURVE
    )
    inside = frame.planes[[layout.INSIDE_LIMBUS, layout.UNDER_UPPER, layout.OVER_LOWER]].min(axis=0) >= layout.ON_CURVE
    return (inside & past_pupil & frame.in_image) * np.uint8(255)


def occluders_from_otsu(view, _tree):
    dark = view.planes[occluders.LASH_OTSU] <= AT_THRESHOLD
    return (dark & (view.planes[occluders.UNDER_LID] < occluders.LASH_BAND)) * np.uint8(255)


def one_sure_point_a_ray(points, rules, sure):
    """The paper's fit: plain least squares on each ray's nearest point, if the tree is sure of it."""
    order = np.argsort(points.distances)
    nearest = order[np.unique(points.angles[order], return_index=True)[1]]
    kept = nearest[points.weights[nearest] >= sure]
    few = rings.RingPoints(points.origin, points.angles[kept], points.distances[kept], np.ones(len(kept)))
    return rings.fit_ring(few, replace(rules, tolerance=100))


def first_fits():
    """Report the shapes fitted to the edge points, not to the region's outline."""
    find_eyelids, lids = pipeline.find_eyelids, {}

    def remember(frame, *tree) -> Eyelids:
        lids[frame.grid] = find_eyelids(frame, *tree)
        return lids[frame.grid]

    def unrefined(frame, _region, first_pupil):
        return Shapes(first_pupil, frame.iris, lids[frame.grid], np.full(RAYS, first_pupil.radius))

    return [patch.object(pipeline, "find_eyelids", remember), patch.object(pipeline, "fit_outline", unrefined)]


def variants():
    def trust_the_detector(signs, _weights):
        return float(signs[0] > 0)

    return {
        "nothing": [],
        "the per-pixel tree": [patch.object(pipeline, "find_region", region_from_shapes_and_otsu)],
        "the occluder tree": [patch.object(pipeline, "find_occluders", occluders_from_otsu)],
        "several weighted points a ray": [
            patch.object(stage, "fit_ring", one_sure_point_a_ray) for stage in (pupil, limbus)
        ],
        "the second fit, to the outline": first_fits(),
        "the second look": [patch.object(pipeline, "_WORTH_ANOTHER_LOOK", (0, 0))],
        "trying the best three windows": [patch.object(detector, "_LEAST_STRENGTHS", detector._LEAST_STRENGTHS[:1])],
        "the confidence model": [patch.object(pipeline, "confidence", trust_the_detector)],
    }


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", "model_path", default=BUNDLED_MODEL, type=click.Path(path_type=Path))
def main(folders, model_path):
    segment = partial(pipeline.segment, model=load_model(model_path))
    samples = {folder.name: read_folders([folder]) for folder in folders}
    for name, patches in variants().items():
        click.echo(f"Without {name}")
        with ExitStack() as stack:
            for change in patches:
                stack.enter_context(change)
            for folder, group in samples.items():
                figures = evaluate_samples(group, segment).figures
                shown = (
                    f"{key} {figures[key]}"
                    for key in ("answered", "f1", "geometry_f1", "wrong", "eer")
                    if key in figures
                )
                click.echo(f"  {folder}: {', '.join(shown)}")


if __name__ == "__main__":
    main()
