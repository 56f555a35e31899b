"""The query string of the two segmenting routes."""

from typing import Any
from urllib.parse import parse_qs

from irispbt.errors import BadRequestError
from irispbt.formats.kinds import KINDS
from irispbt.outputs.options import CONVENTIONS
from irispbt.outputs.table import INCLUDES
from irispbt.wire import ImageOptions as Options

CHOICES: dict[str, tuple[str, ...]] = {
    "include": INCLUDES,
    "convention": CONVENTIONS,
    "kind": KINDS,
}
__all__ = ["CHOICES", "RECORD_OPTIONS", "Options", "read_options"]
RECORD_OPTIONS = ("include", "convention")


def read_options(query: bytes, allowed: tuple[str, ...] = tuple(CHOICES)) -> Options:
    """A mistake is answered with the valid choices, never with what was sent."""
    chosen: dict[str, Any] = {}
    for name, values in parse_qs(query.decode("latin-1"), keep_blank_values=True).items():
        if name not in allowed:
            raise BadRequestError(f"The query has an unknown option. The options are {', '.join(allowed)}.")
        if name == "include":
            words = chosen[name] = frozenset(",".join(values).replace(",", " ").split())
        elif len(words := frozenset(values)) == 1:
            chosen[name] = values[0]
        else:
            raise BadRequestError(f"{name} takes one value.")
        if not words.issubset(CHOICES[name]):
            raise BadRequestError(f"{name} takes {', '.join(CHOICES[name])}.")
    return Options(**chosen)
