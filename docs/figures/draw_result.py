"""Draws the README's picture from rendered eyes: `python docs/figures/draw_result.py`."""

from pathlib import Path

import cv2
import numpy as np

from irispbt import Segmenter
from irispbt.training.rendering import render_eye

eye = render_eye(4, (320, 240), iris_radius=78, lash_droop=0.85, lamp_offset=0.45)
result = Segmenter().segment(eye.grey)
grey, mask = (np.dstack([plane] * 3) for plane in (eye.grey, result.mask * np.uint8(255)))
cv2.imwrite(str(Path(__file__).with_name("result.png")), np.hstack([grey, result.overlay[..., ::-1], mask]))
