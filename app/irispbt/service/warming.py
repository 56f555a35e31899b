"""A first launch compiles every kernel, and numba does that on one core."""

import multiprocessing

import numpy as np

from irispbt.geometry import Circle
from irispbt.quality import measures
from irispbt.segmentation import pupil
from irispbt.segmentation.fitting.parabolas import fit_lids
from irispbt.segmentation.fitting.rings import RingPoints, fit_ring
from irispbt.segmenter import Segmenter


def warm_up_on_two_cores(segmenter: Segmenter) -> None:
    """A second process compiles the kernels that need no image, which this one then finds in the cache."""
    helper = multiprocessing.get_context("fork").Process(target=_compile_fits_and_measures, daemon=True)
    helper.start()
    segmenter.warm_up()
    helper.join()


def _compile_fits_and_measures() -> None:
    origin, nothing = Circle(0, 0, 1), np.zeros(0)
    fit_ring(RingPoints(origin, nothing, nothing, nothing), pupil.RULES)
    fit_lids(origin, nothing, nothing, nothing)
    measures.warm_up()
