"""A trained model: one forest of trees for grey images, and perhaps another for colour and a quality score."""

from collections.abc import Mapping
from dataclasses import dataclass

from irispbt.model.description import Description
from irispbt.model.names import Stage
from irispbt.model.score import ScoreTree, check_score_tree
from irispbt.pbt.tree import Tree, check_tree

_NEEDED_STAGES = {"detector", "pupil", "limbus", "eyelid", "region", "occluder"}


@dataclass(frozen=True, eq=False)
class Forest:
    """The pipeline goes without a stage that has no tree here, if it is not one of the paper's."""

    description: Description
    trees: Mapping[Stage, Tree]


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    grey: Forest
    colour: Forest | None = None
    score: ScoreTree | None = None
    digest: str = ""
    """SHA-256 of the file's content, once there is a file."""

    @property
    def identity(self) -> str:
        return f"{self.name} {self.digest[:12]}"


def check_model(model: Model) -> None:
    """Raise ValueError unless the kernels can trust every tree."""
    if model.score:
        check_score_tree(model.score)
    for forest in filter(None, (model.grey, model.colour)):
        views = forest.description.views
        if views.in_colour != (forest is model.colour):
            raise ValueError("a forest is described for the wrong kind of image")
        if missing := _NEEDED_STAGES - set(forest.trees):
            raise ValueError(f"it has no {min(missing)} tree")
        for stage, tree in forest.trees.items():
            if (window := views.window(stage)) is None:
                raise ValueError(f"it does not say what its {stage} tree was shown")
            check_tree(tree, window.plane_count, window.reach)
