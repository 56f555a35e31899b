"""The kinds of image that ISO/IEC 19794-6 defines."""

from typing import Literal, get_args

Kind = Literal["uncropped", "vga", "cropped", "cropped_masked"]
RecordKind = Literal["uncropped", "cropped", "cropped_masked"]
"""Those that are written, from the one that keeps the most."""
RECORD_KINDS: tuple[RecordKind, ...] = get_args(RecordKind)
KINDS: tuple[Kind, ...] = get_args(Kind)
