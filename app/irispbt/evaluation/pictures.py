"""Writes the pictures of an evaluation."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from irispbt.evaluation.contact_sheet import contact_sheet, worst_cases
from irispbt.evaluation.curves import Curve, reliability
from irispbt.evaluation.plots import plot_precision_recall, plot_reliability
from irispbt.evaluation.verdicts import Verdict
from irispbt.formats.images import encode_png
from irispbt.model.file import Model
from irispbt.segmentation.pipeline import segment
from irispbt.training.edge_scores import edge_scores
from irispbt.training.precision import PRECISION, precision_recall


def write_pictures(verdicts: Sequence[Verdict], model: Model, folder: Path) -> list[str]:
    """Writes each picture that the labels allow, and returns a line about each."""
    edges, calibration, sheet = (folder / f"{name}.png" for name in ("precision-recall", "reliability", "worst-cases"))
    # One left from an earlier run would pass for this run's.
    for path in (edges, calibration, sheet):
        path.unlink(missing_ok=True)

    lines = []
    scored = edge_scores([verdict.sample for verdict in verdicts], model)
    if curves := {
        tree: Curve(*precision_recall(scores, truth)[1:]) for tree, (scores, truth) in scored.items() if truth.any()
    }:
        plot_precision_recall(curves, edges)
        recalls = ", ".join(f"{tree} {curve.precise_recall:.1%}" for tree, curve in curves.items())
        lines.append(f"{edges}: recall at {PRECISION:.0%} precision is {recalls}")
    if bins := reliability(verdicts):
        plot_reliability(bins, calibration)
        lines.append(f"{calibration}: {sum(group.answers for group in bins)} answers")
    if cases := worst_cases(verdicts):
        sheet.write_bytes(encode_png(contact_sheet(cases, partial(segment, model=model))))
        lines.append(f"{sheet}: the worst {len(cases)} images")
    return lines
