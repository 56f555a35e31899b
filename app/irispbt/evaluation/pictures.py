"""Writes the pictures of an evaluation."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from irispbt import ledger
from irispbt.evaluation.contact_sheet import contact_sheet, worst_cases
from irispbt.evaluation.curves import Curve, reliability
from irispbt.evaluation.image_scores import ImageScore
from irispbt.evaluation.plots import plot_precision_recall, plot_reliability
from irispbt.formats.images import encode_png
from irispbt.model.forests import Model
from irispbt.segmentation.pipeline import segment
from irispbt.training.edge_scores import edge_scores
from irispbt.training.precision import PRECISION, precision_recall

_LEDGER = ".pictures.jsonl"


def write_pictures(image_scores: Sequence[ImageScore], model: Model, folder: Path) -> list[str]:
    """Writes each picture that the labels allow, and returns a line about each."""
    paths = [folder / f"{name}.png" for name in ("precision-recall", "reliability", "worst-cases")]
    lines = _clear_earlier(paths, folder) + _draw(image_scores, model, *paths)
    written = [path for path in paths if path.exists()]
    checksums = {path.stem: ledger.checksum(path.read_bytes()) for path in written}
    ledger.append_lines(
        folder / _LEDGER, [{"outputs": {path.stem: path.name for path in written}, "sha256": checksums}]
    )
    return lines


def _clear_earlier(paths: list[Path], folder: Path) -> list[str]:
    """One left in place would pass for this run's. Only those that are as we wrote them are deleted."""
    if (folder / _LEDGER).exists():
        for line in ledger.read_lines(folder / _LEDGER):
            for path, sha256 in ledger.listed_files(line, folder).items():
                if path in paths and ledger.is_as_written(path, sha256):
                    path.unlink()
        (folder / _LEDGER).unlink()
    if others := [path for path in paths if os.path.lexists(path)]:
        return [f"{ledger.move_aside(others, folder)}: moved here, {', '.join(path.name for path in others)}"]
    return []


def _draw(image_scores: Sequence[ImageScore], model: Model, edges: Path, calibration: Path, sheet: Path) -> list[str]:
    lines = []
    scored = edge_scores([scored.sample for scored in image_scores], model)
    if curves := {
        tree: Curve(*precision_recall(scores, truth)[1:]) for tree, (scores, truth) in scored.items() if truth.any()
    }:
        plot_precision_recall(curves, edges)
        recalls = ", ".join(f"{tree} {curve.precise_recall:.1%}" for tree, curve in curves.items())
        lines.append(f"{edges}: recall at {PRECISION:.0%} precision is {recalls}")
    if bins := reliability(image_scores):
        plot_reliability(bins, calibration)
        lines.append(f"{calibration}: {sum(group.answers for group in bins)} answers")
    if cases := worst_cases(image_scores):
        sheet.write_bytes(encode_png(contact_sheet(cases, partial(segment, model=model))))
        lines.append(f"{sheet}: the worst {len(cases)} images")
    return lines
