"""The names by which outputs are asked for. Importing them loads nothing heavy."""

from typing import Literal, get_args

Include = Literal["region", "overlay", "normalized", "cropped", "cropped_masked"]
INCLUDES: tuple[Include, ...] = get_args(Include)

Convention = Literal["usit", "osiris", "open-iris", "masek"]
CONVENTIONS: tuple[Convention, ...] = get_args(Convention)
