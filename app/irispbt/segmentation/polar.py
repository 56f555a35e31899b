"""Polar strips, in which the pupil's edge and the limbus run across, and the edge points found on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from irispbt.arrays import Floats, Mask, Planes, Scores
from irispbt.geometry import Circle
from irispbt.pbt.inference import probabilities
from irispbt.pbt.planes import TOP, Window, build_planes
from irispbt.pbt.tree import Tree
from irispbt.segmentation.peaks import edge_points, promising_rows
from irispbt.segmentation.pyramid import Pyramid
from irispbt.segmentation.rings import RingPoints
from irispbt.segmentation.tones import tone_curve

RAYS = 64
PAD = 10
POSITION_PLANES = 3


@dataclass(frozen=True, eq=False)
class StripLayout:
    """Rows are distances from the origin and columns are rays, clockwise from 3 o'clock, padded all round."""

    rows_per_radius: int
    first_row: int
    last_row: int
    toned_rows: range
    """The rows of the padded strip that the tone curve is fitted to."""
    window: Window

    @cached_property
    def distances(self) -> Floats:
        """Of each row, in iris radii. A negative one lies across the origin."""
        return np.arange(self.first_row - PAD, self.last_row + PAD + 1) / self.rows_per_radius

    @cached_property
    def angles(self) -> Floats:
        """Of each column. Half a ray from the axes, so that a mirrored image is sampled at the same points."""
        return (np.arange(-PAD, RAYS + PAD) + 0.5) * (2 * np.pi / RAYS)

    @cached_property
    def inside(self) -> Mask:
        return np.pad(np.ones((len(self.distances) - 2 * PAD, RAYS), bool), PAD)

    @cached_property
    def pattern(self) -> tuple[Scores, Scores]:
        rows = self.distances[:, None] * self.rows_per_radius
        return (rows * np.cos(self.angles)).astype(np.float32), (rows * np.sin(self.angles)).astype(np.float32)

    @cached_property
    def position_planes(self) -> Planes:
        """Tell a tree how far out a pixel is, and whether it lies toward a lid or to the side."""
        outward = np.linspace(0, 1, len(self.distances))[:, None]
        downward, sideways = (1 + np.sin(self.angles)) / 2, np.abs(np.cos(self.angles))
        return np.asarray((TOP * np.array(np.broadcast_arrays(outward, downward, sideways))).round(), np.int8)

    def planes(self, pyramid: Pyramid, origin: Circle) -> Planes:
        grey = pyramid.sample_pattern(origin.x, origin.y, origin.radius / self.rows_per_radius, self.pattern)
        planes = build_planes(
            grey, tone_curve(grey, self.toned_rows.start, self.toned_rows.stop, PAD, PAD + RAYS), self.window
        )
        planes[self.window.first_context :][:POSITION_PLANES] = self.position_planes
        return planes


@dataclass(frozen=True, eq=False)
class Strip:
    layout: StripLayout
    origin: Circle
    planes: Planes
    find_candidates: Callable[[Planes, Mask], Mask]
    """Marks the edge detector's points, on at least the rows that it is given."""

    def scores(self, tree: Tree) -> Scores:
        return probabilities(tree, self.planes, self.layout.inside)

    def edge_points(self, tree: Tree) -> RingPoints:
        """The candidates that the tree does not dismiss, weighted by its probability."""
        scores = self.scores(tree)
        rows = promising_rows(scores)
        candidates = self.find_candidates(self.planes, rows)
        return RingPoints(
            self.origin, *edge_points(scores, rows, candidates, self.layout.angles, self.layout.distances)
        )
