"""How much work training does."""

from dataclasses import dataclass

from irispbt.training.boosting.adaboost import Effort


@dataclass(frozen=True)
class Preset:
    views_per_image: float
    """Augmented views mined for each level of each tree, per training image."""
    view_range: tuple[int, int]
    features: int
    effort: Effort
    learner_share: float = 1


PRESETS = {
    "tiny": Preset(2, (60, 150), 250, Effort(64, 3_000, 0.6), learner_share=0.25),
    "quick": Preset(0.4, (600, 2_200), 1_000, Effort(128, 8_000, 0.5)),
    "full": Preset(2.2, (3_000, 14_000), 2_400, Effort(256, 24_000, 0.4)),
}
