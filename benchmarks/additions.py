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
from irispbt.model.file import BUNDLED_MODEL, load_model
from irispbt.segmentation import boundaries, candidates, pipeline, region
from irispbt.segmentation.fitting.rings import RingPoints, fit_ring
from irispbt.segmentation.otsu import AT_THRESHOLD
from irispbt.segmentation.views.close_up import LASH_BAND
from irispbt.segmentation.views.distances import ON_CURVE

SHOWN = "answered", "located", "wrong", "f1", "eer"


def region_from_shapes_and_otsu(frame, lids, _tree):
    region.add_context(frame, lids)
    stack = frame.stack
    near_pupil = abs(stack["past_pupil"] - ON_CURVE) < frame.distance_value(0.05) - ON_CURVE
    past_pupil = np.where(near_pupil, stack["pupil_otsu"] > AT_THRESHOLD, stack["past_pupil"] > ON_CURVE)
    inside = np.min([stack[name] for name in ("inside_limbus", "under_upper_lid", "over_lower_lid")], 0) >= ON_CURVE
    return (inside & past_pupil & frame.in_image) * np.uint8(255)


def occluders_from_otsu(close, _tree):
    dark = close.stack["lash_otsu"] <= AT_THRESHOLD
    return (dark & (close.stack["under_upper_lid"] < close.frame.distance_value(LASH_BAND))) * np.uint8(255)


def one_sure_point_a_ray(points, rules, sure, _shapes=()):
    """The paper's fit: plain least squares on each ray's nearest point, if the tree is sure of it."""
    order = np.argsort(points.distances)
    nearest = order[np.unique(points.angles[order], return_index=True)[1]]
    kept = nearest[points.weights[nearest] >= sure]
    few = RingPoints(points.origin, points.angles[kept], points.distances[kept], np.ones(len(kept)))
    return fit_ring(few, replace(rules, tolerance=100))


def trust_the_detector(features, _weights):
    return float(features["detection_strength"] > 0)


VARIANTS = {
    "nothing": [],
    "the per-pixel tree": [patch.object(candidates, "find_region", region_from_shapes_and_otsu)],
    "the occluder tree": [patch.object(pipeline, "find_occluders", occluders_from_otsu)],
    "several weighted points a ray": [patch.object(boundaries, "fit_ring", one_sure_point_a_ray)],
    "starting from the limbus": [patch.dict(boundaries.STARTS, limbus=lambda *_: None)],
    "the trees for colour": [patch.object(pipeline, "has_several_hues", lambda _: False)],
    "the confidence model": [patch.object(candidates, "confidence", trust_the_detector)],
}


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", "model_path", default=BUNDLED_MODEL, type=click.Path(path_type=Path))
def main(folders, model_path):
    segment = partial(pipeline.segment, model=load_model(model_path))
    samples = {folder.name: read_folders([folder]) for folder in folders}
    for name, patches in VARIANTS.items():
        click.echo(f"Without {name}")
        with ExitStack() as stack:
            for change in patches:
                stack.enter_context(change)
            for folder, group in samples.items():
                figures = evaluate_samples(group, segment).figures
                click.echo(f"  {folder}: {', '.join(f'{key} {figures[key]}' for key in SHOWN if key in figures)}")


if __name__ == "__main__":
    main()
