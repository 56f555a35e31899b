"""A video file's frames, one at a time, through OpenCV's FFmpeg."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import cv2

from irispbt.arrays import Colour
from irispbt.errors import BadImageError, UnsupportedFormatError
from irispbt.formats.image_file import check_size

_MP4_BRANDS = (b"iso", b"mp4", b"avc", b"M4V", b"qt ", b"3gp", b"MSN", b"XAV")
_MATROSKA = b"\x1a\x45\xdf\xa3"
_LEAST_SHARE_OF_FRAMES = 0.9  # some containers only estimate their count


def is_video(path: Path) -> bool:
    """Whether it begins as MP4, QuickTime, AVI, Matroska or WebM does. FFmpeg is shown nothing else."""
    try:
        with path.open("rb") as file:
            start = file.read(12)
    except OSError:
        return False  # reported when it is read as an image
    is_mp4 = start[4:8] == b"ftyp" and start[8:].startswith(_MP4_BRANDS)
    return is_mp4 or start[:4] + start[8:] == b"RIFFAVI " or start.startswith(_MATROSKA)


def read_frames(path: Path, max_pixels: int) -> Iterator[tuple[float, Colour]]:
    """Each with its time in seconds. A clip that is cut short raises BadImageError after its last whole frame."""
    with path.open("rb") as file:
        video = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])  # type: ignore[call-overload]
        try:
            if not video.isOpened():
                raise UnsupportedFormatError("The video is cut short, or its coding is not read. Save it as H.264.")
            check_size(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)), max_pixels)
            stated, count = video.get(cv2.CAP_PROP_FRAME_COUNT), 0
            while (frame := video.read()[1]) is not None:
                yield video.get(cv2.CAP_PROP_POS_MSEC) / 1000, cast(Colour, cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
                count += 1
        finally:
            video.release()
    if count < max(1, _LEAST_SHARE_OF_FRAMES * stated):
        raise BadImageError(f"The video is cut short or corrupt: it ends after {count} frames.")
