"""How much work training does."""

from dataclasses import dataclass

from irispbt.training.boosting.adaboost import BoostingParameters


@dataclass(frozen=True)
class Preset:
    views_per_image: float
    """Augmented views mined for each level of each tree, per training image."""
    view_range: tuple[int, int]
    features: int
    boosting: BoostingParameters
    learner_share: float = 1

    def views(self, images: int) -> int:
        return min(max(round(images * self.views_per_image), self.view_range[0]), self.view_range[1])


PRESETS = {
    "tiny": Preset(2, (60, 150), 250, BoostingParameters(64, 3_000, 0.6), learner_share=0.25),
    "quick": Preset(0.4, (600, 2_200), 1_000, BoostingParameters(128, 8_000, 0.5)),
    "full": Preset(2.2, (3_000, 14_000), 2_400, BoostingParameters(256, 24_000, 0.4)),
}
