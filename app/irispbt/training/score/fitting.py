"""The score's tree, boosted on trials."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
from tqdm import tqdm

from irispbt.arrays import Floats
from irispbt.matching.thresholds import COMPARISON_RATE, SCORE_SCALE, threshold
from irispbt.model.forests import Model
from irispbt.model.names import SCORE_INPUTS
from irispbt.model.score import ScoreTree
from irispbt.training.boosting.adaboost import BoostingParameters, boost
from irispbt.training.boosting.binning import BINS
from irispbt.training.presets import Preset
from irispbt.training.score.trials import DEGRADED_COPIES, Captures, Trial, run_trials

_STREAM = 100  # apart from the random numbers of the forests' stages
_MOST_CAPTURES = 20  # of one eye, or a few people would fill the budget
_FEWEST_TRIALS, _FEWEST_OF_EACH_OUTCOME = 450, 20
_FAILS = -SCORE_SCALE * np.log(threshold(COMPARISON_RATE))
_SURE = 25.0
"""The strengths of a match that scores 0, which just fails at the default rate, and of one that scores 100."""
_USUAL = 0.03, 0.5, 0.97
_LEARNERS = 250
# Trying only some inputs, as the forests do, would let a telling one go unused under some seeds.
_BOOSTING = BoostingParameters(features_tried=len(SCORE_INPUTS), samples_drawn=8_000, shrinkage=0.1)


def train_score(eyes: Sequence[Captures], model: Model, preset: Preset, seed: int, pool: Executor) -> ScoreTree | None:
    """None, with a line that says why, if these eyes cannot teach it."""
    rng, chosen = np.random.default_rng([seed, _STREAM]), []
    wanted = max(preset.views(sum(map(len, eyes))), _FEWEST_TRIALS) // (1 + DEGRADED_COPIES)
    for eye in (eyes[index] for index in rng.permutation(len(eyes))):
        if wanted > 0:
            chosen.append([eye[index] for index in rng.permutation(len(eye))[:_MOST_CAPTURES]])
            wanted -= len(chosen[-1])
    results = pool.map(run_trials, chosen, [model] * len(chosen), rng.spawn(len(chosen)))
    trials = [trial for some in tqdm(results, "score", len(chosen), unit="eye", disable=None) for trial in some]
    failed = sum(trial.strength < _FAILS for trial in trials)
    outcomes = f"{len(trials) - failed} plain or degraded captures matched and {failed} did not"
    if min(failed, len(trials) - failed) < _FEWEST_OF_EACH_OUTCOME:
        tqdm.write(
            f"score: left out, as {outcomes}, and it needs {_FEWEST_OF_EACH_OUTCOME} of each. "
            "The model will give the iso verdict."
        )
        return None
    tqdm.write(f"score: {outcomes}")
    return fit_score(trials, rng, pool)


def fit_score(trials: Sequence[Trial], rng: np.random.Generator, pool: Executor) -> ScoreTree:
    """Boosts the chance of passing a threshold that lies anywhere from `_FAILS` to `_SURE`.

    The chance of passing one threshold would be 100% for every fair capture, and so could not rank them.
    """
    values = np.array([[trial.inputs[name] for name in SCORE_INPUTS] for trial in trials])
    passes = np.clip((np.array([trial.strength for trial in trials]) - _FAILS) / (_SURE - _FAILS), 0, 1)
    edges: Floats = np.quantile(values, np.arange(1, BINS + 1) / BINS, axis=0).T
    bins = (values.T[..., None] > edges[:, None, :-1]).sum(axis=2).astype(np.int8)
    # Each trial goes in twice, as a pass and as a failure, weighted by their chances.
    labels, weights = np.repeat([True, False], len(trials)), np.concatenate([passes, 1 - passes]).astype(np.float32)
    learners = boost(np.tile(bins, 2), labels, weights, 0 * weights, _LEARNERS, _BOOSTING, rng, pool)
    usual = np.quantile(values[passes >= np.median(passes)], _USUAL, axis=0).T.copy()
    return ScoreTree(SCORE_INPUTS, usual, learners.features, edges[learners.features, learners.cuts], learners.votes)
