"""Each picture that the labels allow."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from irispbt.datasets.entries import Entry, evenly_spread
from irispbt.evaluation import plots
from irispbt.evaluation.contact_sheet import contact_sheet, worst_cases
from irispbt.evaluation.curves import Curve, det_curve, mask_errors_left, non_matches_left, reliability
from irispbt.evaluation.figures import segmenting
from irispbt.evaluation.runs import Run
from irispbt.formats.images import encode_png
from irispbt.training.edge_scores import edge_scores
from irispbt.training.precision import PRECISION, precision_recall

_MOST_FOR_EDGES = 2_000  # images; each has some thousands of candidate points


def draw_pictures(
    runs: Sequence[Run], edges: Path, calibration: Path, det: Path, turned_away: Path, sheet: Path
) -> Iterator[str]:
    """Yields a line about each. Those that can show only one model are of the last."""
    model = runs[-1].model
    entries = [entry for run in runs if run.model is model for entry in run.data.entries]
    image_scores = [scored for run in runs if run.model is model for scored in run.evaluation.image_scores]
    drawn = evenly_spread([entry for entry in entries if entry.region or entry.mask], _MOST_FOR_EDGES)
    scored = edge_scores(map(Entry.load, drawn), model)
    if curves := {
        tree: Curve(*precision_recall(scores, truth)[1:]) for tree, (scores, truth) in scored.items() if truth.any()
    }:
        plots.plot_precision_recall(curves, edges)
        recalls = ", ".join(f"{tree} {curve.precise_recall:.1%}" for tree, curve in curves.items())
        yield f"{edges}: recall at {PRECISION:.0%} precision is {recalls}"
    if bins := reliability(image_scores):
        plots.plot_reliability(bins, calibration)
        yield f"{calibration}: {sum(group.answers for group in bins)} answers"
    yield from _draw_errors(runs, det, turned_away)
    if places := worst_cases(image_scores):
        cases = ((entries[place].load(), image_scores[place]) for place in places)
        sheet.write_bytes(encode_png(contact_sheet(cases, segmenting(model))))
        yield f"{sheet}: the worst {len(places)} images"


def _draw_errors(runs: Sequence[Run], det: Path, turned_away: Path) -> Iterator[str]:
    matched = {run.name: (run.evaluation.image_scores, run.evaluation.pairs) for run in runs if run.evaluation.pairs}
    if matched:
        plots.plot_det({name: det_curve(pairs) for name, (_, pairs) in matched.items()}, det)
        yield f"{det}: false non-matches against false matches"
    panels = {
        "False non-matches, %": {name: non_matches_left(*found) for name, found in matched.items()},
        "100 − F1": {run.name: line for run in runs if (line := mask_errors_left(run.evaluation.image_scores))},
    }
    if panels := {error: curves for error, curves in panels.items() if curves}:
        plots.plot_turned_away(panels, turned_away)
        yield f"{turned_away}: error against the share turned away"
