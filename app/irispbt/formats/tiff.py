"""Compressed TIFF, decoded so that damage is noticed. OpenCV passes over a strip that fails."""

import io

import numpy as np
from PIL.TiffImagePlugin import TiffImageFile

from irispbt.arrays import Grey
from irispbt.formats.headers import damaged


def decode_grey_tiff(data: bytes) -> Grey | None:
    """The upright pixels of a compressed, 8-bit grey file. None for any other that is not damaged."""
    with TiffImageFile(io.BytesIO(data)) as image:
        if image.info["compression"] == "raw":
            return None
        try:
            image.load()
        except Exception:  # as for a header, Pillow raises many kinds
            raise damaged("TIFF") from None
        return np.array(image) if image.mode == "L" else None
