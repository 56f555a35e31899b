"""Endless, seeded series of rendered eyes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from irispbt.cpus import available_cpus
from irispbt.datasets.sample import Sample
from irispbt.training.rendering.clutter import paint_clutter
from irispbt.training.rendering.eye import RenderedEye, render_eye
from irispbt.training.rendering.variety import hard_shot, ordinary_shot

SOURCE = "rendered"
UNSEEN_SEED = 7919
"""The series kept for measuring models: train on any other."""
_CLUTTER_STREAM = 1  # keeps clutter from drawing the same numbers as the eyes of its seed


def render_nth_eye(seed: int, index: int, hard: bool = True) -> RenderedEye:
    """A closed eye has an empty region; only the hard series holds any."""
    rng = np.random.default_rng([seed, index])
    size, scene = hard_shot(rng) if hard else ordinary_shot(rng)
    return render_eye(int(rng.integers(2**62)), size, scene)


def render_sample(seed: int, index: int, hard: bool = True) -> Sample:
    eye = render_nth_eye(seed, index, hard)
    name = f"eye-{seed}-{index:05d}"
    sample = Sample(name, SOURCE, name, eye.grey, eye=eye.side, has_iris=False, colour=eye.colour)
    if not eye.region.any():
        lid, iris = eye.eyelids.lower, eye.iris
        return replace(sample, iris=replace(iris, y=lid.a * (iris.x - lid.b) ** 2 + lid.c) if lid else iris)
    return replace(sample, has_iris=True, region=eye.region, mask=eye.mask, pupil=eye.pupil, iris=eye.iris)


def render_samples(count: int, seed: int, hard: bool = True) -> list[Sample]:
    """The first `count` eyes of a series."""
    with ThreadPoolExecutor(available_cpus()) as pool:
        return list(pool.map(partial(render_sample, seed, hard=hard), range(count)))


def render_clutter(count: int, seed: int) -> list[Sample]:
    """The first `count` of a series of pictures with no eye in them."""
    with ThreadPoolExecutor(available_cpus()) as pool:
        return list(pool.map(partial(_clutter_sample, seed), range(count)))


def _clutter_sample(seed: int, index: int) -> Sample:
    grey, colour = paint_clutter(np.random.default_rng([seed, index, _CLUTTER_STREAM]))
    name = f"clutter-{seed}-{index:05d}"
    return Sample(name, SOURCE, name, grey, has_iris=False, colour=colour)
