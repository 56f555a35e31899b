"""Rendered eyes, set in larger frames and in clips."""

import cv2
import numpy as np

from irispbt.training.rendering import render_eye


def frame_with(size, *eyes):
    """Each eye is its seed, and the x, y and radius of its iris."""
    frame = np.full(size[::-1], 170, np.uint8)
    for seed, x, y, radius in eyes:
        width, height = 6 * radius, 4 * radius
        frame[y - height // 2 :, x - width // 2 :][:height, :width] = render_eye(
            seed, (width, height), iris_radius=radius
        ).grey
    return frame


def two_eyes():
    return frame_with((1200, 500), (1, 250, 250, 70), (2, 950, 262, 70))


def clip():
    """A drifting eye, which blinks in frame 3, jumps in frame 5, and is sharp only in frame 1."""
    places = [(150, 1, 2.5), (153, 1, 0.6), (157, 1, 2.5), (160, 0, 2.5), (162, 1, 2.5), (250, 1, 2.5)]
    return [
        render_eye(3, (400, 300), iris_radius=85, iris_x=x, openness=open, blur=blur).grey for x, open, blur in places
    ]


def write_video(path, frames, codec="FFV1"):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, frames[0].shape[::-1])
    for frame in frames:
        video.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    video.release()
