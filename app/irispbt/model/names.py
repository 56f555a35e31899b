"""The names that a model file may use. A name never changes its meaning: a changed plane gets a new name."""

from typing import Literal, get_args

Stage = Literal[
    "detector", "pupil", "limbus", "eyelid", "region", "occluder", "verifier", "closed_eye", "upright", "side"
]
STAGES: tuple[Stage, ...] = get_args(Stage)
Step = Stage | Literal["score"]
"""What can be trained on its own: a stage of the forests, or the quality score, which comes after them."""
STEPS: tuple[Step, ...] = (*STAGES, "score")
EdgeStage = Literal["pupil", "limbus", "eyelid"]
EDGE_STAGES: tuple[EdgeStage, ...] = get_args(EdgeStage)
Start = Literal["pupil", "limbus"]
"""The boundary that is sought first."""

# Each view's module has the code for its planes, in a table by these names.
ColourPlane = Literal["redness", "blueness", "redness_9x9", "blueness_9x9"]
StripPlane = Literal["outward", "ray_downward", "ray_sideways", "mirrored_ray", "mean_ray", "dilation"]
FramePlane = Literal[
    "downward",
    "sideways",
    "black_level",
    "mid_level",
    "resolution",
    "past_pupil",
    "inside_limbus",
    "seen_above",
    "seen_below",
    "pupil_column",
    "pupil_column_depth",
]
RegionPlane = Literal["under_upper_lid", "over_lower_lid", "inside_all", "lid_edge", "pupil_otsu"]
"""Those of the frame that are known only once the lids are found."""
CloseUpPlane = Literal["under_upper_lid", "inside_all", "surround", "mid_level", "resolution", "untoned", "lash_otsu"]
OverviewPlane = Literal["pupil_offset"]

ConfidenceFeature = Literal[
    "detection_strength",
    "pupil_support",
    "log_pupil_support",
    "limbus_support",
    "log_limbus_support",
    "region_doubt",
    "region_off_shapes",
    "visible_share",
    "detection_size_error",
    "detection_centre_error",
    "pupil_off_centre",
    "pupil_elongation",
    "unusual_dilation",
    "pupil_dissent",
    "limbus_dissent",
    "dark_pupil_contrast",
    "iris_elongation",
    "pupil_refit_change",
    "outranked",
    "iris_deviation",
    "along_lids",
    "in_frame",
    "iris_size",
    "dilation",
    "pupil_glints",
    "dark_pupil_steadiness",
    "dark_outside_pupil",
    "light_inside_pupil",
    "constant",
    "pupil_contrast",
    "pupil_grey_contrast",
    "pupil_steadiness",
    "pupil_edge_misfit",
    "unlike_shapes",
    "verifier",
]

# The code for these is in quality/score.py.
ScoreInput = Literal[
    "fine_detail",
    "detail",
    "coarse_detail",
    "fine_focus",
    "focus",
    "detail_over_noise",
    "evenness",
    "coarse_evenness",
    "weakest_focus",
    "interlacing",
    "edge_steepness",
    "least_edge_steepness",
    "noise",
    "iris_grey",
    "usable_area",
    "occluded_share",
    "iris_radius",
    "dilation",
    "iris_elongation",
    "pupil_offset",
    "confidence",
]
SCORE_INPUTS: tuple[ScoreInput, ...] = get_args(ScoreInput)
