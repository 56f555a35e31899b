"""Templates for tests, none of which depends on a model."""

import numpy as np

from irispbt import Boundary, Ellipse
from irispbt.matching.encoding import make_template
from irispbt.matching.template import RAYS, read_template, write_template
from irispbt.training.rendering import render_eye


def boundary(circle):
    return Boundary(circle.x, circle.y, circle.radius, Ellipse(circle.x, circle.y, circle.radius, circle.radius, 0))


def template_of(eye, grey=None, mask=None):
    grey, mask = eye.grey if grey is None else grey, eye.mask if mask is None else mask
    return make_template(grey, mask, boundary(eye.pupil), boundary(eye.iris))


def rendered(seed, size=(200, 160), **changes):
    return template_of(render_eye(seed, size, **{"iris_radius": 70} | changes))


def stranger(seed):
    """Random signs, with about three quarters of the bits valid."""
    signs, some, others = np.random.default_rng(seed).integers(2**64, size=(3, RAYS), dtype=np.uint64)
    return write_template(np.stack([signs, some | others]))


def again(template, rays=0):
    """The same code turned clockwise, with a quarter of its signs flipped."""
    code = np.roll(read_template(template), rays, axis=1)
    code[0] ^= np.bitwise_and(*np.random.default_rng(2**40).integers(2**64, size=(2, RAYS), dtype=np.uint64))
    return write_template(code)
