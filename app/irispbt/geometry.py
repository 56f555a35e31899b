"""Shapes, in pixels: x runs right, y runs down, and (0, 0) is the centre of the top-left pixel."""

from dataclasses import dataclass, replace
from math import hypot
from typing import Literal

Side = Literal["left", "right", "unknown"]
"""Which of a person's eyes, as they would name it."""


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Ellipse:
    """`angle` turns the major axis from the x axis, in degrees clockwise on screen."""

    x: float
    y: float
    semi_major: float
    semi_minor: float
    angle: float


@dataclass(frozen=True)
class Boundary(Circle):
    """The pupil's edge or the limbus: its best circle, and its best ellipse."""

    ellipse: Ellipse


@dataclass(frozen=True)
class Parabola:
    """y = a·(x − b)² + c, with a > 0 for an upper lid and a < 0 for a lower."""

    a: float
    b: float
    c: float


@dataclass(frozen=True)
class Eyelids:
    """A lid that was not found, and so hides none of the iris, is None."""

    upper: Parabola | None
    lower: Parabola | None


def centre_gap(first: Circle, second: Circle) -> float:
    return hypot(first.x - second.x, first.y - second.y)


def overlaps(first: Circle, second: Circle) -> bool:
    return centre_gap(first, second) < first.radius + second.radius


def circle_gap(first: Circle, second: Circle) -> float:
    """The furthest that a point of one lies from the matching point of the other, in pixels."""
    return centre_gap(first, second) + abs(first.radius - second.radius)


def moved_lids(eyelids: Eyelids, right: int, down: int) -> Eyelids:
    return Eyelids(*(lid and replace(lid, b=lid.b + right, c=lid.c + down) for lid in (eyelids.upper, eyelids.lower)))
