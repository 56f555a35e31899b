"""Outlines to and from a COCO file, which CVAT and other tools import and export."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Any, cast

import cv2
import numpy as np
from pydantic import BaseModel, Field, ValidationError

from irispbt.datasets.outlines import MARKERS, PARTS, Outlines, Part, Polygon, Shape
from irispbt.errors import DataError
from irispbt.formats.limits import MAX_PIXELS, MAX_SIDE

_CATEGORIES = (*PARTS, *MARKERS)
_MARKER_SHARE = 0.08  # of the image's shorter side
_Side = Annotated[int, Field(gt=0, le=MAX_SIDE)]


class _Image(BaseModel):
    id: int | str
    file_name: str
    height: _Side
    width: _Side


class _Category(BaseModel):
    id: int | str
    name: str


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    segmentation: Shape = []


class _Document(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(data: bytes, place: str) -> list[tuple[str, Outlines]] | None:
    """The images that have any of our categories, by name. None if it is another kind of JSON, or has no iris."""
    try:
        content = json.loads(data)
    except ValueError as error:
        raise DataError(f"{place} is cut short, or is not JSON: {error}.") from None
    try:
        names = {one.id: one.name.strip().casefold() for one in map(_Category.model_validate, content["categories"])}
    except LookupError, TypeError, ValidationError:
        return None
    if "iris" not in names.values():
        return None
    try:
        document = _Document.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        raise DataError(f"{place}: {'.'.join(map(str, fault['loc'][:3]))}: {fault['msg']}.") from None
    drawn: dict[int | str, dict[str, list[Shape]]] = defaultdict(lambda: defaultdict(list))
    for one in document.annotations:
        if (name := names.get(one.category_id, "")) in _CATEGORIES:
            drawn[one.image_id][name].append(one.segmentation)
    if lost := drawn.keys() - {image.id for image in document.images}:
        raise DataError(f"{place}: a shape is of the image {lost.pop()}, which is not listed.")
    return [(one.file_name, _outlines(one, drawn[one.id], place)) for one in document.images if one.id in drawn]


def _outlines(image: _Image, drawn: Mapping[str, list[Shape]], file: str) -> Outlines:
    place = f"{file}, {image.file_name}"
    shapes: dict[Part, list[Shape]] = {part: drawn[part] for part in PARTS if part in drawn}
    if image.height * image.width > MAX_PIXELS:
        raise DataError(f"{place}: it has more than {MAX_PIXELS:,} pixels.")
    for part in shapes:
        if not all(shapes[part]):
            raise DataError(f"{place}: the {part} is only a box. Draw it as a polygon or a mask.")
    return Outlines(place, (image.height, image.width), shapes, frozenset(drawn.keys() & MARKERS))


def write_coco(drafts: Mapping[str, Outlines]) -> bytes:
    """Of polygons, by their images' names."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, (name, outlines) in enumerate(drafts.items(), 1):
        (height, width), side = outlines.size, round(_MARKER_SHARE * min(outlines.size)) + 2
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        box: list[Shape] = [[[1, 1, side, 1, side, side, 1, side]]]
        for category, shapes in (*outlines.shapes.items(), *((marker, box) for marker in sorted(outlines.markers))):
            for shape in shapes:
                ids = {"id": len(annotations) + 1, "image_id": number, "category_id": _CATEGORIES.index(category) + 1}
                annotations.append(ids | _geometry(cast(list[Polygon], shape)[0]))
    categories = [{"id": number, "name": name, "supercategory": ""} for number, name in enumerate(_CATEGORIES, 1)]
    about = {"info": {"description": "Model-labelled drafts by irispbt"}, "licenses": []}
    return json.dumps(about | {"categories": categories, "images": images, "annotations": annotations}).encode()


def _geometry(polygon: Polygon) -> dict[str, Any]:
    points = np.reshape(polygon, (-1, 2))
    box, area = [*points.min(axis=0), *np.ptp(points, axis=0)], cv2.contourArea(points.astype(np.float32))
    return {"segmentation": [polygon], "area": round(area, 2), "bbox": np.round(box, 2).tolist(), "iscrowd": 0}
