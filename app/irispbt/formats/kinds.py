"""The kinds of image that ISO/IEC 19794-6 defines."""

from typing import Literal, get_args

Kind = Literal["uncropped", "vga", "cropped", "cropped_masked"]
KINDS: tuple[Kind, ...] = get_args(Kind)
