"""The plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from irispbt.evaluation.curves import Curve, Line, ReliabilityBin
from irispbt.model.names import EdgeStage
from irispbt.training.precision import PRECISION

_PAPER_RECALL = 0.6


def plot_precision_recall(curves: Mapping[EdgeStage, Curve], path: Path) -> None:
    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.add_subplot(title="Edge trees", xlabel="Recall, %", ylabel="Precision, %", xlim=(0, 100.5))
    for name, curve in curves.items():
        label = f"{name}: {100 * curve.precise_recall:.1f}% recall at {PRECISION:.0%} precision"
        axes.plot(100 * curve.recall, 100 * curve.precision, label=label)
    axes.plot(100 * _PAPER_RECALL, 100 * PRECISION, "k*", markersize=10, label="the paper, on other images")
    axes.axhline(100 * PRECISION, color="grey", linewidth=0.8, linestyle=":")
    axes.set_ylim(70, 100.5)
    figure.legend(loc="outside lower center", ncols=2, fontsize="small")
    figure.savefig(path, dpi=120)


def plot_reliability(bins: Sequence[ReliabilityBin], path: Path) -> None:
    figure = Figure(figsize=(5.2, 5.2), layout="constrained")
    shares, counts = figure.add_subplot(4, 1, (1, 3)), figure.add_subplot(4, 1, 4)
    confidence = [group.confidence for group in bins]
    right = np.array([group.right for group in bins])
    spans = np.abs(np.array([group.interval for group in bins]).T - right)
    shares.plot([0, 1], [0, 1], ":", color="grey", label="calibrated")
    shares.errorbar(confidence, right, spans, fmt="o", capsize=3, label="measured, with 95% intervals")
    shares.set(title="Reliability", ylabel="Share of answers that are right", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    shares.legend(loc="lower right")
    counts.bar(confidence, [group.answers for group in bins], width=0.015, log=True)
    counts.set(xlabel="Confidence", ylabel="Answers", xlim=(-0.03, 1.03), ylim=(0.5, None))
    figure.savefig(path, dpi=120)


def plot_det(curves: Mapping[str, Line], path: Path) -> None:
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes = figure.add_subplot(title="DET", xlabel="False matches, %", ylabel="False non-matches, %", xscale="log")
    axes.set_yscale("symlog", linthresh=0.1)  # so that none at all can be drawn
    _draw_lines(axes, curves)
    figure.savefig(path, dpi=120)


def plot_turned_away(panels: Mapping[str, Mapping[str, Line]], path: Path) -> None:
    """A panel for each kind of error."""
    figure = Figure(figsize=(5.6 * len(panels), 4.4), layout="constrained")
    for place, (error, curves) in enumerate(panels.items(), 1):
        _draw_lines(figure.add_subplot(1, len(panels), place, xlabel="Images turned away, %", ylabel=error), curves)
    figure.savefig(path, dpi=120)


def _draw_lines(axes: Axes, curves: Mapping[str, Line]) -> None:
    lines = [axes.plot(100 * x, 100 * y)[0] for x, y in curves.values()]
    for text in axes.legend(lines, list(curves), fontsize="small").get_texts():
        text.set_parse_math(False)  # a folder's name may hold a dollar sign
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
