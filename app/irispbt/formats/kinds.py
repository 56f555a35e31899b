"""The kinds of image that ISO/IEC 19794-6 defines."""

from typing import Literal

Kind = Literal["uncropped", "vga", "cropped", "cropped_masked"]
