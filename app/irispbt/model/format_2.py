"""Format 2 did not say what its trees were shown, so it is told here. None of this may ever change."""

from typing import Any

_SMALL = ["zero", "pixel", "box_3x3", *(f"cell_3x3_{angle}" for angle in (0, 45, 90, 135))]
_LARGE = [*_SMALL, "box_3x9", "box_9x3", "box_9x9", *(f"cell_9x9_{angle}" for angle in (0, 45, 90, 135))]
_STRIP = [*_LARGE, "outward", "ray_downward", "ray_sideways", "mirrored_ray", "mean_ray"]
_FRAME = [
    *_LARGE,
    *("downward", "sideways", "black_level", "mid_level", "resolution", "past_pupil", "inside_limbus", "seen_above"),
    *("seen_below", "under_upper_lid", "over_lower_lid", "inside_all", "lid_edge", "pupil_otsu"),
]
_CLOSE_UP = [*_SMALL, "under_upper_lid", "inside_all", "surround", "mid_level", "resolution", "untoned", "lash_otsu"]
_FEATURES = [
    *("detection_strength", "pupil_support", "log_pupil_support", "limbus_support", "log_limbus_support"),
    *("region_doubt", "region_off_shapes", "visible_share", "detection_size_error", "detection_centre_error"),
    *("pupil_off_centre", "pupil_elongation", "unusual_dilation", "pupil_dissent", "limbus_dissent"),
    *("dark_pupil_contrast", "iris_elongation", "pupil_refit_change", "outranked", "iris_deviation", "along_lids"),
    *("in_frame", "iris_size", "dilation", "pupil_glints", "dark_pupil_steadiness", "dark_outside_pupil"),
    *("light_inside_pupil", "constant"),
]


def _view(planes: list[str], reach: int, **grid: object) -> dict[str, Any]:
    tones = {"equalised": 0.4, "stretched": 0.47, "raw": 0.13, "darkest": 0.02, "brightest": 0.96, "least_range": 12}
    return {"planes": planes, "reach": reach, "tones": tones, **grid}


_VIEWS = {
    "detector": _view(_SMALL, 9, iris_radius=5.5, scales_per_octave=3),
    "pupil": _view(_STRIP, 10, rays=64, rows_per_radius=48, first_row=3, last_row=46, toned_rows=(10, 50)),
    "limbus": _view(
        [*_STRIP, "dilation"], 10, rays=64, rows_per_radius=32, first_row=20, last_row=48, toned_rows=(4, 39)
    ),
    "frame": _view(_FRAME, 12, iris_radius=44, extent=1.2, longest_axis=100),
    "close_up": _view(_CLOSE_UP, 8, zoom=2, crop=11),
}
_SEARCH = {
    "least_strengths": (-1, 3, 4),
    "finest_octave_below": 0,
    "trial_squash": 0,
    "highest_lower_lid": 0.3,
    "trims_padding": False,
}
_LIMITS = {
    "least_confidence": 0.75,
    "plausible": 0.1,
    "smallest_radius": 18.5,
    "least_visible": 1 / 3,
    "half_hidden": 0.5,
}


def as_format_3(header: dict[str, Any], arrays: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    description = {
        "views": _VIEWS,
        "search": _SEARCH,
        "limits": _LIMITS,
        "edge_thresholds": header["thresholds"],
        "confidence": {"pupil": dict(zip(_FEATURES, header["confidence_weights"], strict=True))},
    }
    forests = {"grey": {"description": description, "carries_margin": header["carries_margin"]}}
    return header | {"forests": forests}, {f"grey_{name}": array for name, array in arrays.items()}
