"""A result as the JSON of `POST /segment`, and back."""

import base64
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import cv2

from irispbt.arrays import Grey, Mask
from irispbt.errors import BadRequestError
from irispbt.formats.headers import read_header
from irispbt.formats.images import decode_pixels, encode_png
from irispbt.geometry import Boundary, Ellipse, Eyelids, Parabola
from irispbt.outputs.options import INCLUDES, Convention
from irispbt.outputs.unwrapping import Normalized, check_convention
from irispbt.quality.verdict import Issue, Quality
from irispbt.result import Result

# Compressing a photograph takes longer than segmenting it, and only halves it, so small ones are sent as they are.
_UNCOMPRESSED_BYTES = 1_000_000


def describe(result: Result, include: Collection[str] = (), convention: Convention = "usit") -> dict[str, Any]:
    reply = summarize(result)
    for name, pixels in included_images(result, include, convention).items():
        png = encode_png(pixels, compress=pixels.nbytes > _UNCOMPRESSED_BYTES)
        reply[f"{name}_png"] = base64.b64encode(png).decode("ascii")
    if "normalized" in include:
        reply["convention"] = convention
    return reply


def included_images(result: Result, include: Collection[str], convention: Convention) -> dict[str, Grey | Mask]:
    """The mask, and the images that `include` asks for, by name."""
    if not set(include) <= set(INCLUDES):
        raise BadRequestError(f"include takes {', '.join(INCLUDES)}.")
    check_convention(convention)
    images: dict[str, Grey | Mask] = {"mask": result.mask}
    images |= {name: getattr(result, name) for name in INCLUDES if name in include and name != "normalized"}
    if "normalized" in include:
        strip = result.normalized(convention)
        images |= {"normalized": strip.image, "normalized_mask": strip.mask}
    return images


def summarize(result: Result) -> dict[str, Any]:
    """The reply without its images."""
    quality = result.quality
    return {
        "image": {"width": result.width, "height": result.height},
        "pupil": _describe_boundary(result.pupil),
        "iris": _describe_boundary(result.iris),
        "eyelids": {side: lid and _numbers(lid) for side, lid in vars(result.eyelids).items()},
        "confidence": float(result.confidence),
        "quality": {
            "acceptable": quality.acceptable,
            **vars(quality),
            "issues": [dict(vars(issue)) for issue in quality.issues],
        },
        "model": result.model,
    }


def _describe_boundary(boundary: Boundary) -> dict[str, Any]:
    circle = {name: float(getattr(boundary, name)) for name in ("x", "y", "radius")}
    return {**circle, "ellipse": _numbers(boundary.ellipse)}


def _numbers(shape: Ellipse | Parabola) -> dict[str, float]:
    return {name: float(value) for name, value in vars(shape).items()}


def read_reply(reply: dict[str, Any]) -> Result:
    """The inverse of `describe`. Fields that a newer service adds are ignored."""
    outputs = _ReceivedOutputs(reply)
    pupil, iris = (
        _build(Boundary, reply[name], ellipse=_build(Ellipse, reply[name]["ellipse"])) for name in ("pupil", "iris")
    )
    upper, lower = (lid and _build(Parabola, lid) for lid in (reply["eyelids"]["upper"], reply["eyelids"]["lower"]))
    width, height = reply["image"]["width"], reply["image"]["height"]
    mask = outputs.image("mask") > 0
    return Result(width, height, pupil, iris, Eyelids(upper, lower), reply["confidence"], reply["model"], mask, outputs)


def _build(shape: type[Any], values: dict[str, Any], **nested: object) -> Any:
    return shape(**{name: values[name] for name in shape.__dataclass_fields__} | nested)


@dataclass(frozen=True)
class _ReceivedOutputs:
    reply: dict[str, Any]

    def image(self, name: str) -> Grey:
        if f"{name}_png" not in self.reply:
            raise BadRequestError(f'The service sends this only when asked: pass include=["{name}"].')
        png = base64.b64decode(self.reply[f"{name}_png"])
        header = read_header(png, max_pixels=2**64)  # the service has applied its own limit
        return decode_pixels(png, header, cv2.IMREAD_COLOR_RGB if name == "overlay" else cv2.IMREAD_GRAYSCALE)

    def region(self) -> Mask:
        return self.image("region") > 0

    def quality(self) -> Quality:
        values = self.reply["quality"]
        quality: Quality = _build(Quality, values, issues=tuple(_build(Issue, issue) for issue in values["issues"]))
        return quality

    def overlay(self) -> Grey:
        return self.image("overlay")

    def normalized(self, convention: Convention) -> Normalized:
        image = self.image("normalized")
        if convention != self.reply["convention"]:
            raise BadRequestError(f"The strip was asked for in the {self.reply['convention']} convention.")
        return Normalized(image, self.image("normalized_mask") > 0, convention)

    def cropped(self) -> Grey:
        return self.image("cropped")

    def cropped_masked(self) -> Grey:
        return self.image("cropped_masked")
