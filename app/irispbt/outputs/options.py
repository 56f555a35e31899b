"""The layouts of the unwrapped strip, by name. Importing them loads nothing heavy."""

from typing import Literal, get_args

Convention = Literal["usit", "osiris", "open-iris", "masek"]
CONVENTIONS: tuple[Convention, ...] = get_args(Convention)
