"""Figures as text."""

from collections.abc import Mapping

from irispbt.evaluation.figures import Evaluation

_COLUMNS = "images answered acceptable located iris_located wrong f1 f1_worst5 region_f1 geometry_f1 e1 eer d_prime"


def figures_table(evaluations: Mapping[str, Evaluation]) -> str:
    """A row for each folder, and a column for each figure that any of them has."""
    columns = [name for name in _COLUMNS.split() if any(name in found.figures for found in evaluations.values())]
    rows = [["folder", *columns, "refusals"]]
    for folder, found in evaluations.items():
        refusals = ", ".join(f"{count} {reason}" for reason, count in found.refusals.items())
        rows.append([folder, *(_cell(found.figures.get(name)) for name in columns), refusals or "none"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([folder.ljust(widths[0]), *map(str.rjust, cells, widths[1:-1], strict=True), refusals])
        for folder, *cells, refusals in rows
    )


def _cell(value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.2f}"
